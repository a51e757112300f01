"""Whatever takes several steps: scenes, adventures, chains, and a designer's own processes.

Describe it as a ``model.Plan``, with ``turns`` if several members take part. ``solving.Run(plan)`` then works it out
exactly or rolls it, ``best_play`` makes its choices as well as they can be made, and ``rules_of_thumb`` says how.
"""
