"""The benches of /lab."""
