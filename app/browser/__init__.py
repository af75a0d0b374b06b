"""The host of an exported site. It runs in a web worker, under Pyodide."""
