"""From a vector to a name."""
