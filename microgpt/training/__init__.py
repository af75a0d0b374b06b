"""Runs, on names or on text, with either engine."""
