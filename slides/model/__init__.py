"""From letters to a vector."""
