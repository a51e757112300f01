"""A designer's own game, written in formulas under ``[games.NAME]`` in the study file."""
