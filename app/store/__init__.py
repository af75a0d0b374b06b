"""The models on offer, and the user's data folder."""
