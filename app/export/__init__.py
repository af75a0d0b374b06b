"""The talk as files that need no server."""
