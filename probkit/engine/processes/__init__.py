"""States and the moves between them: solved forwards, for best play, or sampled."""
