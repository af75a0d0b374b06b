"""From microgpt to GPT-2."""
