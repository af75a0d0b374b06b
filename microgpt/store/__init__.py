"""A trained model, its file, and the ones that ship."""
