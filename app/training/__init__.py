"""The training dialog, whichever host runs it: its lists, its runs and its replies."""
