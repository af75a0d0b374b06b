"""The annotated listing at /code."""
