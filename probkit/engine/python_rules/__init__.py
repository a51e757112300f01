"""Calling a designer's Python function, whether it is written for one roll or for NumPy arrays of them."""
