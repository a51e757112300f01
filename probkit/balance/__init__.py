"""The balancing tools. Each works from the declarations of a study's games."""
