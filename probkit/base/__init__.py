"""What every layer needs: errors, limits, readers for typed input, safe files and progress bars."""

VERSION = "1.2.0"
