"""The talk in other languages: their catalogues, and how these are kept up to date."""
