"""The rules of Herz, as its rulebook gives them."""
