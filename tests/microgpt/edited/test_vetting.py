"""Each kind of mistake is refused with its line."""

from importlib.resources import files

import pytest

from microgpt.edited import vetting
from microgpt.tracing.faults import ProgramError
from microgpt.tracing.program import shipped_program

from student_edits import LAST_LINE, edited

MISTAKES = {  # lines to put before the last of gpt(), of which `# here` marks the faulty one
    "x = (  # here": "SyntaxError",
    "x = rmsnrom(x)  # here": "NameError",
    "x = [xi * math.nan for xi in x]  # here": "not a number",
    "x = [(-1.0) ** 0.5 * xi for xi in x]  # here": "not a number",
    "x = add(x, mlp_act)  # here": "not 16 and 64",
    "return x  # here": "27 scores",
    "while True:  # here\n    x = rmsnorm(x)": "still running",
    "while token_id == 16:  # here\n    pass": "still running",
    "while pos_id == 15:  # here\n    try: x = rmsnorm(x)\n    except: pass": "still running",
    "x = [x[0] for _ in range(10**15) if False]  # here": "still running",
    "return self.gpt(token_id, pos_id, [[]], [[]])  # here": "RecursionError|still running",
    "sys.exit()  # here": "ends the program",
    "x = input()  # here": "nobody can answer",
    "x = [math.tanh(xi) for xi in x]  # here": "A float has no slope",
    "x = [xi * random.random() for xi in x]  # here": "differs from run to run",
    f"x = {' + '.join(['x'] * 20_000)}  # here": "RecursionError",
    f"x = {' + '.join(['[]'] * 600)} + x  # here": "RecursionError",  # Python itself takes this
}


def test_the_unedited_copy_is_gpt_py():
    """After changing gpt.py for good: cp microgpt/gpt.py microgpt/unedited.py"""
    assert shipped_program().text == (files("microgpt") / "gpt.py").read_text("utf-8")


@pytest.mark.parametrize("lines", MISTAKES, ids=lambda lines: lines[:30])
def test_a_mistake_is_refused_with_its_line(lines, monkeypatch):
    if MISTAKES[lines] == "still running":
        monkeypatch.setattr(vetting, "SECONDS_A_CALL", 0.3)
    added = "".join(f"        {line}\n" for line in lines.split("\n"))
    program = edited((LAST_LINE, added + LAST_LINE))
    with pytest.raises(ProgramError, match=MISTAKES[lines]) as raised:
        vetting.vet(program)
    assert program.text.split("\n")[raised.value.line - 1].endswith("# here")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("def chances(", "def odds(", "needs chances"),
        ("import sys\n", "import sys\nsys.exit()\n", "Line 14: This ends"),
        ('w["wpe"] = matrix(c.block_size, n)', 'w["wpe"] = 0', "init must return matrices"),
        ("        return name\n", "", "sample must return"),
        ("p.data -= lr_t", "p.data -= math.inf * lr_t", "a weight is not a number"),
    ],
)
def test_the_rest_of_the_file_is_tried_too(old, new, said):
    with pytest.raises(ProgramError, match=said):
        vetting.vet(edited((old, new)))
