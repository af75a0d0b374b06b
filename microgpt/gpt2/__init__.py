"""OpenAI's GPT-2 small, on the NumPy engine."""
