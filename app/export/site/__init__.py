"""The live talk as a folder that any static host can serve."""
