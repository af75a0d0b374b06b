"""Numbers read off the rendered slides, against those of Karpathy's own program."""

import math

import pytest


@pytest.fixture
def emma(reference):
    return reference("gist")["traces"]["emma"]


def read(page, selector):
    texts = page.locator(f"figure {selector}").all_text_contents()
    return [float(text.replace("−", "-").rstrip("%")) for text in texts]


def pointed_at(page, address):
    """The cells of a vector that is drawn in colour alone."""
    found = page.locator(f'figure g[data-var="{address}"] > [data-cell]')
    values = found.evaluate_all("cells => cells.map(cell => cell.dataset.value)")
    return [float(value.replace("−", "-")) for value in values]


def cells(page, address):
    return read(page, f'.cells[data-var="{address}"] text')


@pytest.mark.parametrize("temperature", ["0.5", "1.0", "1.5"])
def test_probabilities(visit, emma, temperature):
    page = visit("one-job", model="gist", prefix="em", temperature=temperature)
    expected = [100 * p for p in emma[2]["probs"][temperature]]
    tiles = page.locator('figure g[data-var="probs"]').all()
    shown = [100 * float(tile.get_attribute("data-value").replace("−", "-")) for tile in tiles]
    assert shown == pytest.approx(expected, abs=0.05)
    assert read(page, 'text[data-var="probs"]') == pytest.approx(sorted(expected)[:-6:-1], abs=0.05)


@pytest.mark.parametrize("head", range(4))
def test_one_head_matches_and_adds_up_as_shown(visit, emma, head):
    page = visit("one-head", model="gist", head=head)
    shares = read(page, f'text[data-var="attn_weights.0.{head}"]')
    assert shares == pytest.approx([100 * s for s in emma[3]["attention_shares"][head]], abs=0.1)
    assert sum(shares) == pytest.approx(100, abs=0.05 * len(shares))  # each is rounded alone
    values = pointed_at(page, f"v_h.0.{head}")
    taken = [sum(s / 100 * v for s, v in zip(shares, values[j::4], strict=True)) for j in range(4)]
    assert pointed_at(page, f"head_out.0.{head}") == pytest.approx(taken, abs=0.011)


@pytest.mark.parametrize(
    ("slug", "address", "matrix", "end"),
    [
        ("qkv", "q.0", "layer0.attn_wq", "out"),
        ("split-heads", "x_attn.0", "layer0.attn_wo", "in"),
        ("attention-wiring", "attn_out.0", "layer0.attn_wo", "out"),
        ("mlp", "mlp_pre.0", "layer0.mlp_fc1", "out"),
        ("mlp", "mlp_act.0", "layer0.mlp_fc2", "in"),
        ("residual", "x_after_mlp.0", "lm_head", "in"),
        ("dot-product", "x_after_mlp.0", "lm_head", "in"),
    ],
)
def test_vectors(visit, emma, slug, address, matrix, end):
    shown = pointed_at(visit(slug, model="gist"), address)
    assert shown == pytest.approx(emma[3]["linear"][matrix][end], abs=0.005)


def test_losses_ignore_the_temperature(visit, emma):
    page = visit("loss", model="gist", temperature=0.5)
    answers = [step["token"] for step in emma[1:]] + [26]
    losses = [-math.log(step["probs"]["1.0"][a]) for step, a in zip(emma, answers, strict=True)]
    assert read(page, '[data-var="losses"] text') == pytest.approx(losses, abs=0.005)
    assert read(page, '[data-var="word-loss"] text') == pytest.approx([sum(losses) / 5], abs=0.005)
