"""`python -m benchmarks [GROUP...]` prints a Markdown table."""

import sys
from importlib import import_module

GROUPS = ("page", "serving", "first_visit", "hall", "training", "edits", "scale", "gpt2", "site")

print("| What | Time | Baseline, same run | Ratio |\n|---|---|---|---|")
for group in sys.argv[1:] or GROUPS:
    for row in import_module(f"benchmarks.{group}").run():
        print(row, flush=True)
