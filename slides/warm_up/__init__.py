"""Warm-up."""
