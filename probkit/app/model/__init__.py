"""The study being edited: its text, its mistakes, and the controls that follow from it."""
