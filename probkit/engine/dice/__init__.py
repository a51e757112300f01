"""Dice as a tree of plain data: its exact chances, its samples, and what they cost."""
