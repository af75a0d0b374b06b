"""Edits of gpt.py that students make, by name."""

from microgpt.tracing.edits import EDITS as SHIPPED
from microgpt.tracing.program import shipped_program

LAST_LINE = '        logits = linear(x, w["lm_head"])\n'
ACTIVATION = "[relu(z) for z in mlp_pre]"
SHARES = "                attn_weights = softmax(attn_logits)\n"

EDITS = SHIPPED | {
    "no-first-norm": (("        x = rmsnorm(x)  # to a standard size\n", ""),),
    "no-mlp": (
        ("            mlp_in = rmsnorm(x)\n", ""),
        ('            mlp_pre = linear(mlp_in, w[f"layer{li}.mlp_fc1"])\n', ""),
        (f"            mlp_act = {ACTIVATION}\n", ""),
        ('            mlp_out = linear(mlp_act, w[f"layer{li}.mlp_fc2"])\n', ""),
        ("            x = add(x, mlp_out)\n", ""),
    ),
    "leaky-relu": (("max(z, 0.0)\n", "max(z, 0.1 * z)\n"), ("z.relu() if", "max(z, z * 0.1) if")),
    "layer-norm": (
        (
            "    mean_square = dot(x, x)",
            "    mean = sum(x) / len(x)\n    x = [xi - mean for xi in x]\n"
            "    mean_square = dot(x, x)",
        ),
    ),
    "window": (
        (
            SHARES,
            "                for t in range(len(k_h) - 2):\n"
            f"                    attn_logits[t] = attn_logits[t] - 30\n{SHARES}",
        ),
    ),
    "renamed": (("mlp_act = [", "hidden = ["), ("linear(mlp_act,", "linear(hidden,")),
    "new-variables": (
        (
            LAST_LINE,
            "        size = dot(x, x) ** 0.5\n        halved = [xi / 2 for xi in x]\n"
            + LAST_LINE.replace("(x,", "(halved,"),
        ),
    ),
    "long-line": ((ACTIVATION, f"[relu(z){' + 0.001 * z' * 30} for z in mlp_pre]"),),
    "new-setting": (
        ("    n_layer: int", "    sharpness: float = 2.0\n    n_layer: int"),
        ("softmax(attn_logits)", "softmax([z * c.sharpness for z in attn_logits])"),
    ),
    "new-matrix": (
        (
            "    for li in range(c.n_layer):\n        w[",
            '    w["bias"] = matrix(1, vocab_size)\n    for li in range(c.n_layer):\n        w[',
        ),
        (LAST_LINE, LAST_LINE + '        logits = add(logits, w["bias"][0])\n'),
    ),
    "plain-descent": (("lr_t * m_hat / (v_hat**0.5 + 1e-8)", "lr_t * p.grad"),),
    "greedy": (("draw(probs, rng)\n", "probs.index(max(probs))\n"),),
    "base-2": (("return -log(p + 1e-300)", "return -log(p + 1e-300) / math.log(2)"),),
}


def edited(*changes):
    return shipped_program().edited(changes)


def program(name):
    return edited(*EDITS[name])
