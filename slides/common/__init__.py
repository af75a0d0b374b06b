"""What several slides draw. Templates see this package as `common`."""

from . import heads, options, passes, products, program, reading, runs, switches

__all__ = ["heads", "options", "passes", "products", "program", "reading", "runs", "switches"]
