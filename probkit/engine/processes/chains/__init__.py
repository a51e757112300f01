"""Processes with choices, solved as Markov chains.

Describe one as a ``model.Chain``. Then ``solving.Play(chain)`` is an Experiment under the habit,
``solving.best_play(chain)`` finds the most that the goal can be, ``advice.advise`` says how to get it, and
``wording.worded`` puts that in words.
"""
