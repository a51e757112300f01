"""How work is run: exactly or by simulation, on which workers, and within what budget."""
