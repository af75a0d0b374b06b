"""From a path and a query to HTML. Nothing here knows who serves it."""
