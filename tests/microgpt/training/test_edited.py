"""An edited program must train as it does alone, whichever way it is hurried."""

import pickle
import random
from unittest import mock

import pytest

from microgpt.arrays import loop
from microgpt.recipes import RECIPES
from microgpt.tracing.edits import EDITS
from microgpt.tracing.faults import ProgramError
from microgpt.tracing.program import shipped_program
from microgpt.training.edited import as_written
from microgpt.training.edited.edit import Edit
from microgpt.training.fine_tuning import Start
from microgpt.training.held_out import split_held_out
from microgpt.training.planning import choose_recipe
from microgpt.training.run import train

NAMES = ["emma", "al", "melanie", "lena", "ana", "e", "liam", "mila", "amelia", "neil", "mia"]
SMALL = {"num_steps": 5, "batch_size": 2, "n_embd": 4, "n_head": 2}
ACTIVATION, LOGITS, INIT_ENDS = "[relu(z) for", 'linear(x, w["lm_head"])', "    return w\n"


def function(text):
    return "def add(", f"{text}\n\n\ndef add("


def in_init(line):
    return INIT_ENDS, f"    {line}\n{INIT_ENDS}"


A_WEIGHT = 'self.state_dict["lm_head"][0][0]'
BACKWARD_TWICE = ("loss.backward()", "[z.backward() for z in losses]")
DROPOUT = (
    ("def exp(z", "random.seed(1)\n\n\ndef exp(z"),
    (
        "in mlp_pre]",
        "in mlp_pre]; mlp_act = [z if random.random() < 0.8 else 0.0 for z in mlp_act]",
    ),
)
REWORDED = (
    ("reversed(children_first(self))", "children_first(self)[::-1]"),
    ("child, slope in zip(v.children, v.local_grads)", "i, child in enumerate(v.children)"),
    ("slope * v.grad", "v.grad * v.local_grads[i]"),
    ("(a, b), (b.data, a.data)", "[b, a], [a.data, b.data]"),
    ("see backward\n", 'see backward\n    label: str = ""\n'),
    ("sum([ai * bi for ai, bi in zip(a, b)])", "sum(a[i] * b[i] for i in range(len(a)))"),
)
TANH = "def tanh(self): y = math.tanh(self.data); return Value(y, (self,), (1 - y * y,))"
RECORDED = EDITS | {
    "new matrix": (
        in_init('w["mix"] = matrix(n, n)'),
        (LOGITS, 'linear(linear(x, w["mix"]), w["lm_head"])'),
    ),
    "bias": (
        in_init('w["bias"] = matrix(1, vocab_size)'),
        (LOGITS, f'add({LOGITS}, w["bias"][0])'),
    ),
    "bias in linear": (
        ("w: Matrix) -> Vector:", "w: Matrix, b=None) -> Vector:"),
        ("row) for row in w]", "row) + (b[i] if b else 0) for i, row in enumerate(w)]"),
        in_init('w["b"] = matrix(1, vocab_size)'),
        (LOGITS, 'linear(x, w["lm_head"], w["b"][0])'),
    ),
    "tied in init": (in_init('w["lm_head"] = w["wte"]'),),
    "fixed positions": (
        in_init('w["wpe"] = [[math.sin(t + i) for i in range(n)] for t in range(c.block_size)]'),
    ),
    "softmax": (("exp(z - top)", "2 ** (z - top)"),),
    "dot": (("ai * bi for", "ai * bi * 0.9 for"),),
    "surprise": (("-log(p + 1e-300)", "(1 - p) ** 2"),),
    "max and min": ((ACTIVATION, "[min(max(z, 0.1 * z), 0.2) for"),),
    "if in a function": (
        function("def leaky(z, a):\n    return z if z > 0 else a * z"),
        (ACTIVATION, "[leaky(z, 0.1) for"),
    ),
    "Value.relu": (("1 if self.data > 0 else 0", "1 if self.data > 0 else 0.3"),),
    "a new method": (
        ("def relu(self)", f"{TANH}\n    def __repr__(self): return 'V'\n    def relu(self)"),
        ("z.relu() if", "z.tanh() if"),
    ),
    "arithmetic in other words": REWORDED,
    "a wrong *": (("(b.data, a.data)", "(b.data, 2 * a.data)"),),
    "a wrong +": (("(1, 1)", "(1, 0.9)"),),
    "a + with a wrong sum": (("a.data + b.data", "a.data + b.data + 1e-3"),),
    "a wrong power": (("** (n - 1)", "** n"),),
    "a wrong /": (("self * other**-1", "self * other**-1 * 1.1"),),
    "window": (
        ("k_t in keys[li]]", "k_t in keys[li][-2:]]"),
        ("in values[li]]", "in values[li][-2:]]"),
    ),
    "new setting": (
        ("    n_layer: int = 1", "    gain: float = 3.0\n    n_layer: int = 2"),
        ("head_dim**0.5", "c.gain"),
    ),
}
OWN_LOOP = {
    "descent": (("lr_t * m_hat / (v_hat**0.5 + 1e-8)", "lr_t * p.grad"),),
    "weighted losses": (("sum(losses) /", "sum(z * z * i for i, z in enumerate(losses)) /"),),
    "a penalty": (("len(losses))", "len(losses) + 0.1 * sum(p * p for p in params))"),),
    "descent, and a function that looks": (
        ("lr_t * m_hat / (v_hat**0.5 + 1e-8)", "lr_t * p.grad"),
        *RECORDED["if in a function"],
    ),
    "frozen rows": (("        return params\n", "        return params[8:]\n"),),
    "tied, and clipped": (
        in_init('w["lm_head"] = w["wte"]'),
        ("(p.grad - m[i])", "(min(p.grad, 0.01) - m[i])"),
    ),
}
LINE_BY_LINE = {
    "losses_of": (("losses.append(loss_t)", "losses.append(loss_t / n)"),),
    "encode": (("letter in doc]", "letter in doc[::-1]]"),),
    "a rare branch": ((ACTIVATION, "[0.0 if z > 0.3 else z for"),),
    "a rare branch, by a function": (
        function("def is_large(z):\n    return z > 0.45"),
        (ACTIVATION, "[0.0 if is_large(z) else z for"),
    ),
    "a token's id": (("add(tok_emb, pos_emb)", "tok_emb if token_id == 5 else pos_emb"),),
    "dropout": DROPOUT,
    "dropout, and a new method": (*DROPOUT, *RECORDED["a new method"]),
    "dropout, and its own linear": (*DROPOUT, *RECORDED["bias in linear"]),
    "dropout, and its own softmax": (*DROPOUT, *RECORDED["softmax"]),
    "dropout, and tied": (*DROPOUT, *RECORDED["tied in init"], *RECORDED["fixed positions"]),
    "dropout, and a wrong exp": (*DROPOUT, ("(self,), (y,))", "(self,), (2 * y,))")),
    "dropout, and a wrong power": (*DROPOUT, *RECORDED["a wrong power"]),
    "dropout, and arithmetic in other words": (*DROPOUT, *REWORDED),
    "weights that move between positions": (
        ("losses.append(loss_t)", f"losses.append(loss_t); {A_WEIGHT}.data += 0.1"),
    ),
    "a memory": (
        function("CALLS = []"),
        ("x = rmsnorm(x)", "CALLS.append(1)\n        x = rmsnorm(x)"),
    ),
}
OWN_LOOP_AND_LINES = {
    "a patch": (("if __name__", "GPT.encode = lambda self, doc: [0, 1, 0]\nif __name__"),),
    "dropout, and a penalty": (*DROPOUT, *OWN_LOOP["a penalty"]),
    "dropout, and a pruned weight": (
        *DROPOUT,
        ("yield loss.data", f"{A_WEIGHT} = 0.0; yield loss.data"),
    ),
}
WITHOUT_SHORTCUTS = {
    "backward twice": (BACKWARD_TWICE,),
    "dropout, and backward twice": (*DROPOUT, BACKWARD_TWICE),
    "dropout, and a wrong *": (*DROPOUT, *RECORDED["a wrong *"]),
    "backward": (("+= slope * v.grad", "+= 0.9 * slope * v.grad"),),
    "a backward that overwrites": (("child.grad +=", "child.grad ="),),
    "a backward that clips": (("+= slope * v.grad", "+= min(slope * v.grad, 1.5)"),),
    "a backward that stops short": (("children_first(self))", "children_first(self)[-500:])"),),
    "a * that looks": (("(b.data, a.data)", "(b.data, min(a.data, 1.5))"),),
    "counting the graph": (("yield loss.data", "yield len(children_first(loss))"),),
}
ON_NUMPY = {
    "Config": (("learning_rate: float = 0.01", "learning_rate: float = 0.05"), ("0.08", "0.3")),
    "sample": (("chances(logits, temperature)\n", "chances(logits, 2 * temperature)\n"),),
}
CASES = [
    pytest.param(edits, engine, group is not WITHOUT_SHORTCUTS, id=name)
    for engine, group in (
        ("Recorded", RECORDED),
        ("OwnLoop", OWN_LOOP),
        ("Adam", LINE_BY_LINE),
        ("Written", OWN_LOOP_AND_LINES),
        ("Written", WITHOUT_SHORTCUTS),
        ("NumPy", ON_NUMPY),
    )
    for name, edits in group.items()
]


def edit_of(*edits):
    return Edit("mine.py", shipped_program().edited(edits))


def trained(edit, recipe="gist", start=None, **settings):
    chosen = choose_recipe(recipe, SMALL | settings, NAMES, start, edit)
    return train(NAMES, chosen, "few", start, edit)


def alone(program):
    """What the file's last lines do, on a smaller model."""
    file, rng, docs = program.copy(reports=False), random.Random(42), NAMES[:]
    rng.shuffle(docs)
    uchars = sorted(set("".join(docs)))
    config = file.Config(num_steps=5, n_embd=4, n_head=2, block_size=8)
    model = file.GPT(config, uchars, file.init(config, len(uchars) + 1, rng))
    losses = list(model.train([docs[i : i + 2] for i in range(0, len(docs), 2)]))
    return losses, [model.sample("", 0.5, rng) for _ in range(3)]


@pytest.mark.slow
@pytest.mark.parametrize(("edits", "engine", "takes_shortcuts"), CASES)
def test_an_edit_trains_as_it_does_alone(edits, engine, takes_shortcuts):
    edit = edit_of(*edits)
    result = trained(edit)
    its_samples = result.samples[:3]  # before `alone` uses the shared random numbers
    losses, samples = alone(edit.program)
    assert result.model.losses.tolist() == pytest.approx(losses, abs=1e-9, rel=0)
    assert its_samples == samples
    assert type(result.edited.engine).__name__ == f"{engine}Engine"
    assert bool(edit.obstacle) == (engine in ("Adam", "Written"))
    assert edit.takes_shortcuts == takes_shortcuts


def test_the_shortcuts_leave_under_a_tenth_of_the_graph():
    edit, sizes = edit_of(*DROPOUT), []
    for is_hurried in (False, True):
        written = as_written.AsWritten(
            edit.program, RECIPES["gist"].config, [*"aem"], random.Random(0)
        )
        if is_hurried:
            written.hurry()
        sizes.append(len(written.module.children_first(sum(written.model.losses_of("emma")))))
    assert sizes[1] < sizes[0] / 10


@pytest.mark.parametrize("name", ["dropout", "dropout, and a new method"])
def test_scoring_uses_none_of_a_runs_random_numbers(name):
    edit = edit_of(*LINE_BY_LINE[name])
    with_scores = trained(edit, "talk").model
    assert with_scores.held_out_loss
    with mock.patch.object(as_written.AsWritten, "mean_loss", return_value=1.0):
        assert (trained(edit, "talk").model.losses == with_scores.losses).all()


def test_a_print_speaks_once_for_each_time_that_it_would_alone(capsys):
    edit = edit_of(("return logits", "print(pos_id); return logits"))
    assert trained(edit).samples
    ours = capsys.readouterr().out
    alone(edit.program)
    assert ours.startswith(capsys.readouterr().out)


def test_a_wrong_derivative_goes_on_climbing():
    uphill = edit_of(("(1 / x,)", "(-1 / x,)"))
    losses = trained(uphill, num_steps=30, learning_rate=0.1).model.losses
    assert losses[-10:].mean() > 2 * loop.DIVERGED * losses[0]


@pytest.mark.parametrize(
    "edits",
    [EDITS["no-wpe"], OWN_LOOP["descent"], LINE_BY_LINE["encode"], WITHOUT_SHORTCUTS["backward"]],
)
def test_held_out_losses_are_the_programs_and_gpt_pys(edits):
    edit = edit_of(*edits)
    model = trained(edit, "talk").model
    held_out = split_held_out(NAMES)[1]
    state_dict = {name: matrix.tolist() for name, matrix in model.weights.items()}
    readable = edit.program.module.GPT(model.config, model.uchars, state_dict)
    own = [loss for name in held_out for loss in readable.losses_of(name)]
    assert model.held_out_loss == pytest.approx(sum(own) / len(own), abs=1e-9)
    unedited = train(NAMES, model.recipe, "few").model
    assert [s.unedited_loss for s in model.snapshots] == [
        s.held_out_loss for s in unedited.snapshots
    ]


def test_an_edited_config_beats_the_recipe_but_not_the_user():
    edit = edit_of(("n_layer: int = 1", "n_layer: int = 2"), ("int = 1000", "int = 77"))
    config = choose_recipe(None, {}, NAMES, None, edit).config
    assert (config.n_layer, config.num_steps) == (2, 77)
    assert choose_recipe(None, {"n_layer": 3}, NAMES, None, edit).config.n_layer == 3
    last = trained(edit, "talk").model.snapshots[-1]
    assert (
        last.unedited_loss
        == train(
            NAMES, RECIPES["talk"].changed(**SMALL, dtype="float64"), "few"
        ).model.held_out_loss
    )


def test_a_new_matrix_joins_trained_weights():
    first = trained(None).model
    model = trained(edit_of(*RECORDED["bias"]), start=Start("first", first)).model
    assert (model.snapshots[0].weights["wte"] == first.weights["wte"]).all()
    assert (model.snapshots[0].weights["bias"] != model.weights["bias"]).all()


def test_an_edit_can_be_sent_to_another_process():
    edit = edit_of(*EDITS["gelu"])
    assert edit.quick_recipe.name == "quick"
    assert pickle.loads(pickle.dumps(edit)) == edit


FAULTS = {
    "an exception": ([(LOGITS, 'linear(x, w["lm_hed"])')], "lm_hed", "KeyError"),
    "in init": ([in_init('w["b"] = matrix(n)')], 'w["b"]', "TypeError"),
    "a NaN": ([(ACTIVATION, "[z * math.inf * 0 for")], "math.inf", "nan"),
    "an overflow, once it has learned": (
        [("float = 0.01", "float = 9.0"), (ACTIVATION, "[z + 0 * exp(400 * z) for")],
        "exp(400",
        "Overflow",
    ),
    "a NaN from train": ([("p.data -= lr_t", "p.data -= math.nan * lr_t")], "math.nan", "weight"),
    "no steps": ([("yield loss.data", "yield from ()")], "yield from", "must yield"),
    "a loop": (
        [("        return logits", "        while x: pass\n        return logits")],
        "while x",
        "end",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("edits", "code", "said"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_told_with_its_line(edits, code, said, monkeypatch):
    if "while" in code:
        monkeypatch.setattr(as_written, "LEAST_SECONDS", 0.2)
    edit = edit_of(*edits)
    with pytest.raises(ProgramError, match=said) as raised:
        trained(edit)
    assert code in edit.program.text.split("\n")[raised.value.line - 1]


@pytest.mark.parametrize(
    "edits", [EDITS["tied"], OWN_LOOP["descent"], WITHOUT_SHORTCUTS["backward"]]
)
def test_a_stopped_run_keeps_both_curves(edits):
    edit = edit_of(*edits)
    recipe = choose_recipe("talk", SMALL | {"num_steps": 1000}, NAMES, None, edit)
    model = train(NAMES, recipe, "few", None, edit, should_stop=lambda: True).model
    assert (model.step, model.was_stopped) == (1, True)
    assert model.snapshots[-1].unedited_loss
