"""The workbench in a browser. Its only state is the study's text: controls edit it, and figures are read from it.

``model`` holds the text and the form that follows from it. ``figures`` works out what is shown, in other processes.
``page`` puts both on the screen, and ``server`` and ``guard`` serve it. Only those three need NiceGUI.
"""
