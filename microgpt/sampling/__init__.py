"""Writing with a model: what it is given, and how each next token is drawn."""
