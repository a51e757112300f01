"""Herz in the report and on the game master's sheet."""
