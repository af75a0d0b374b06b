"""Each check passes right answers however they are written, and names the usual mistakes."""

import re
import subprocess
import sys
import textwrap
from random import Random

import pytest

from microgpt.tracing.program import Program, shipped_program
from microgpt_talk import shipped
from microgpt_talk.cli import main
from microgpt_talk.exercises import EXERCISES, checking
from microgpt_talk.exercises.checking import check
from microgpt_talk.exercises.exercise import GAP
from microgpt_talk.store.library import Library

import talks

# name: (a right answer unlike gpt.py's, {(its text, a slip): what the student is told})
ANSWERS = {
    "dot": (
        """
        total = 0
        for i in range(len(a)):
            total += a[i] * b[i]
        return total
        """,
        {
            ("] * b", "] + b"): "should be multiplied",
            ("+=", "="): "last product alone",
            ("\nreturn", "\n    return"): "inside your loop",
            ("return total", "total"): "`return` is missing",
            ("a[i] *", "as_value(a[i]).data *"): "slopes are lost",
        },
    ),
    "rmsnorm": (
        """
        scale = (sum(c**2 for c in x) / len(x) + 1e-5) ** -0.5
        return tuple(scale * c for c in x)
        """,
        {
            ("-0.5", "-1"): "square root first",
            (" / len(x)", ""): "Take their mean",
            (" + 1e-5", ""): "divides by 0",
            ("return tuple(scale * c for c in x)", "x[0] *= scale; return x"): "changes the list",
        },
    ),
    "softmax": (
        """
        parts = [exp(z - max(scores)) for z in scores]
        return [part * sum(parts) ** -1 for part in parts]
        """,
        {
            (" * sum(parts) ** -1", ""): r"your shares add up to 1\.\d",
            (" - max(scores)", ""): "Take the top score off",
            ("exp(z - max(scores))", "z"): "No share may be negative",
            ("exp(", "math.exp("): "A float has no slope",
        },
    ),
    "derivative": (
        "return Value(math.log(x), local_grads=[x**-1], children=[self])",
        {
            ("x**-1", "math.log(x)"): "the logarithm itself",
            ("[self]", "(self)"): "needs its comma",
            ("[self]", "[]"): "as its child",
            ("math.log(", "math.log10("): "natural logarithm",
        },
    ),
    "head": (
        """
        scores = [s / math.sqrt(head_dim) for s in linear(q_h, k_h)]
        head_out = [0] * head_dim
        for share, value in zip(softmax(scores), v_h):
            head_out = add(head_out, [share * cell for cell in value])
        """,
        {
            (" / math.sqrt(head_dim)", ""): "by the square root of `head_dim`",
            ("softmax(scores)", "scores"): "into shares",
            (", v_h)", ", k_h)"): "You mix the keys",
            ("[0] * head_dim", "[0]"): "`x_attn` should have a length of",
        },
    ),
    "top-k": (
        """
        least = min(sorted(probs)[-k:])
        kept = [p * (p >= least) for p in probs]
        return [p / sum(kept) for p in kept]
        """,
        {
            (" / sum(kept)", ""): r"your chances add up to 0\.\d",
            (">=", "<="): "should leave a chance to the tokens",
            ("for p in kept]", "for p in kept if p]"): "should have a length of",
        },
    ),
    "loss": (
        """
        z = self.gpt(tokens[pos_id], pos_id, keys, values)
        loss_t = -(z[tokens[pos_id + 1]] - log(sum(map(exp, z))))
        """,
        {
            ("-(z", "(z"): "minus sign is missing",
            (" + 1]", "]"): "the next one",
            ("-(z", "exp(z"): "Those are the probabilities",
        },
    ),
    "descent": (
        """
        for weight in params:
            weight.data, weight.grad = weight.data - weight.grad * lr_t, 0
        """,
        {
            ("data - ", "data + "): "uphill",
            (", 0", ", weight.grad"): "Set it back to 0",
            (" * lr_t", ""): "by `lr_t`",
            ("lr_t", "c.learning_rate"): "by `lr_t`",
            ("weight.data, w", "p, w"): "Change `p.data` itself",
        },
    ),
    "backward": (
        """
        order, self.grad = children_first(self), 1
        while order:
            v = order.pop()
            for i, child in enumerate(v.children):
                child.grad += v.grad * v.local_grads[i]
        """,
        {
            ("), 1", "), 0"): "Start with `self.grad = 1`",
            ("+=", "="): "used twice",
            ("pop()", "pop(0)"): "from the last Value to the first",
            ("v.grad * ", ""): "multiply by the parent’s",
        },
    ),
    "rotary": (
        """
        out = []
        for i, (a, b) in enumerate(zip(x[::2], x[1::2])):
            angle = pos_id * 1e4 ** (-2 * i / len(x))
            cos, sin = math.cos(angle), math.sin(angle)
            out += [a * cos - b * sin, a * sin + b * cos]
        return out
        """,
        {
            ("= pos_id *", "= -pos_id *"): "the other way",
            ("-2 * i", "-i"): "The power is",
        },
    ),
}
# Keys are rotated as they enter the cache, where the check's own version does so as they leave it.
ROTARY_WIRING = (
    ("add(tok_emb, pos_emb)", "list(tok_emb)"),
    ("q_h = q[cut]", "q_h = rotate(q[cut], pos_id)"),
    (
        "keys[li].append(k)",
        "keys[li].append([z for i in range(0, c.n_embd, head_dim)"
        " for z in rotate(k[i : i + head_dim], pos_id)])",
    ),
)


def filled(name, code):
    start = EXERCISES[name].start.text
    indent = re.search(f"( *){re.escape(GAP)}", start)[1]
    return Program(start.replace(indent + GAP, textwrap.indent(code, indent)))


def answer(name, slip=("", ""), wiring=ROTARY_WIRING):
    code = textwrap.dedent(ANSWERS[name][0]).strip()
    assert slip[0] in code
    program = filled(name, code.replace(*slip))
    return program.edited(wiring) if name == "rotary" else program


def verdict_on(name, program, seed=0):
    return check(EXERCISES[name], program, Random(seed))


def exercise_command(*words):
    return main(["exercise", *map(str, words)])


def test_they_are_in_the_order_of_their_slides():
    slides = [exercise.slide for exercise in EXERCISES.values()]
    assert slides == [slug for slug in talks.SLUGS if slug in slides]


@pytest.mark.parametrize("name", EXERCISES)
def test_a_right_answer_passes_and_the_gap_does_not(name):
    assert verdict_on(name, answer(name)).fault == ""
    exercise = EXERCISES[name]
    verdict = verdict_on(name, exercise.start)
    assert (verdict.line, "still the gap" in verdict.fault) == (exercise.gap_line, True)


@pytest.mark.parametrize("name", EXERCISES)
def test_gpt_py_itself_passes_unless_the_exercise_changes_it(name):
    assert (not verdict_on(name, shipped_program()).fault) == (not EXERCISES[name].edits)


@pytest.mark.parametrize(
    ("name", "slip", "told"),
    [(name, *mistake) for name, (_, mistakes) in ANSWERS.items() for mistake in mistakes.items()],
)
def test_a_usual_mistake_is_named(name, slip, told):
    assert re.search(told, verdict_on(name, answer(name, slip)).fault)


@pytest.mark.parametrize(
    ("wiring", "told"),
    [
        ((), "Now use it"),
        (ROTARY_WIRING[1:], "You still add"),
        (ROTARY_WIRING[:2], "but not the keys"),
    ],
)
def test_rotate_must_also_be_used(wiring, told):
    assert told in verdict_on("rotary", answer("rotary", wiring=wiring)).fault


def test_an_answer_that_was_copied_from_a_message_fails_on_other_inputs():
    told = verdict_on("dot", filled("dot", "return 0")).fault
    copied = filled("dot", f"return {re.search('should be `(.*?)`', told)[1]}")
    assert verdict_on("dot", copied, seed=1).fault.partition(" should")[0] not in told


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("sys.exit(0)", "ends the program"),
        ("return 1 / 0", "ZeroDivisionError"),
        ("return (a", "never closed"),
        ("while True: pass", "loop"),
    ],
)
def test_code_that_does_not_return_is_told_with_its_line(code, told, monkeypatch):
    monkeypatch.setattr(checking, "SECONDS_A_ROUND", 0.2)
    verdict = verdict_on("dot", filled("dot", code))
    assert (verdict.line, told in verdict.fault) == (EXERCISES["dot"].gap_line, True)


@pytest.mark.parametrize("code", ["return math.nan", "return 'a'", "return [1]"])
def test_an_answer_that_is_no_number_fails(code):
    assert "should be" in verdict_on("dot", filled("dot", code)).fault


@pytest.mark.parametrize("name", EXERCISES)
def test_an_empty_file_fails(name):
    assert "no longer defines" in verdict_on(name, Program("")).fault


def test_the_servers_pages_give_the_task_and_the_commands_but_no_editor():
    talk = shipped.talk(Library())
    every, one = talk.respond("/exercises").text, talk.respond("/exercises/dot").text
    for name in EXERCISES:
        assert f"exercise check {name} " in every
    assert every.count("# your code here") == len(EXERCISES)
    assert one.count("<details>") == len(EXERCISES["dot"].hints)
    assert "<textarea" not in every + one + talk.respond("/code").text
    assert talk.respond("/exercises/nope").status == 404


def test_a_verdict_and_its_advice_are_translated():
    told = verdict_on("dot", answer("dot", ("+=", "="))).fault
    said = shipped.catalogue().languages["zh-Hant"].said(told)
    assert re.findall("[a-z]{2,}", said) == ["dot"]


def test_the_article_links_a_slides_exercise():
    article = shipped.talk(Library()).respond("/read", {"lecture": "short"}).text
    expected = [name for name, e in EXERCISES.items() if e.slide in shipped.lecture("short")]
    assert "head" in expected
    assert re.findall(r'href="exercises/([^"]+)"', article) == expected


def test_the_command_starts_checks_and_never_overwrites(tmp_path, capsys):
    file = tmp_path / "my dot.py"
    assert exercise_command("list") == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(EXERCISES)
    assert exercise_command("check", "dot", file) == 2
    assert exercise_command("start", "nope", file) == 2
    assert exercise_command("start", "dot", file) == 0
    assert file.read_text() == EXERCISES["dot"].start.text
    file.write_text(filled("dot", "print('seen', len(a)); return 0").text)
    assert exercise_command("check", "dot", file) == 1
    assert re.search(r"seen \d\n\n.*my dot.py: `dot\(", capsys.readouterr().out)
    file.write_text(answer("dot").text, "utf-8-sig", newline="\r\n")  # as Notepad may save it
    assert exercise_command("start", "dot", file) == 2
    assert exercise_command("check", "dot", file) == 0


@pytest.mark.parametrize(
    ("code", "seconds", "told"),
    [
        ("import os; os._exit(0)", 30, "ended Python"),
        ("import time; time.sleep(60)", 0.75, f"line {EXERCISES['dot'].gap_line}: This was still"),
    ],
)
def test_code_that_escapes_the_check_does_not_pass(
    tmp_path, capsys, monkeypatch, code, seconds, told
):
    monkeypatch.setattr("microgpt_talk.cli.exercise.MOST_SECONDS", seconds)
    (file := tmp_path / "mine.py").write_text(filled("dot", code).text)
    assert exercise_command("check", "dot", file) == 1
    assert told in capsys.readouterr().out


def test_a_wrong_answer_fails_even_if_nobody_reads_why(tmp_path):
    (file := tmp_path / "mine.py").write_text(EXERCISES["dot"].start.text)
    command = [sys.executable, "-u", "-m", "microgpt_talk", "exercise", "check", "dot", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)
