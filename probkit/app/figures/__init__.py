"""What the page shows, as plain data, and the processes that work it out."""
