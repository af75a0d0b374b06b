"""The URLs, grouped by what they are for."""
