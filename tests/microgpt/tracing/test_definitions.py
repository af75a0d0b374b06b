from microgpt.tracing.edits import shipped_edit
from microgpt.tracing.program import Program, shipped_program


def test_changes_are_known_by_name():
    assert shipped_program().changed == set()
    assert shipped_edit("gelu").changed == {"gelu", "GPT.gpt"}
    assert shipped_program().edited((("n_embd: int = 16", "n_embd: int = 8"),)).changed == {
        "Config"
    }


def test_a_fingerprint_follows_the_code_and_nothing_else():
    reworded = (
        ("    top = max(scores)", '    """Shares."""\n\n    top = max(\n scores )  # mine'),
        ("range(20)", "range(5)"),
    )
    assert shipped_program().edited(reworded).fingerprint == shipped_program().fingerprint
    assert (
        shipped_program().edited((("1e-5", "1e-6"),)).fingerprint != shipped_program().fingerprint
    )


def test_fingerprints_never_change():
    """Saved models hold them, and are opened under other versions of Python."""
    program = Program('def f(x: int = 0):\n    return [w[f"layer{x}.a"] * -1.5 for w in x]\n')
    assert program.fingerprint[:16] == "07fa99ff6e67ed61"
