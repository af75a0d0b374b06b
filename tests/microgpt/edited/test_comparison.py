from microgpt.edited.comparison import Comparison
from microgpt.tracing.edits import alignment, diff, shipped_edit


def test_a_change_is_found_whoever_worked_it_out():
    """Two first visits at once each fill the caches with objects of their own."""
    program = shipped_edit("no-residual")
    comparison = Comparison(program)
    alignment.cache_clear()
    shown = comparison.around(diff(program))
    assert [[row.line.text for row in rows if row.is_removed] for rows in shown] == [
        [line.text for line in change.removed] for change in comparison.changes
    ]
    assert len(shown) == 2
