"""Runs gpt.py as it is written, and records where each number came from."""
