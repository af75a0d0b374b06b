"""Reading a lecture file, and the lecturer's own slides beside it."""
