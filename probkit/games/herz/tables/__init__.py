"""The tables of Herz, and the shortcuts that make them fast. Nothing here is a rule of the game."""
