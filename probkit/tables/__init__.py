"""Asking for any table, and getting it as a DataFrame that knows what its columns mean."""
