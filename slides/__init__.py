"""A folder for each chapter, with a template and its Python for each slide."""
