"""What comes back: weighted cases, distributions, samples and estimates."""
