"""What a trained model does over many names, and what its weights hold."""
