"""Large models stay within bounds of memory, and out of other viewers' way."""

import asyncio
import gc
import gzip
import random
import string
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from microgpt.analysis.ablation import Edit, altered
from microgpt.analysis.detectors import survey_detectors
from microgpt.analysis.examples import Examples
from microgpt.analysis.heads import survey_heads
from microgpt.arrays import network
from microgpt.arrays.batches import Corpus
from microgpt.arrays.parameters import shapes
from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.store import model_file
from microgpt.store.caches import MEGABYTE, SizedCache
from microgpt.store.model import ListInfo, Model, Snapshot
from microgpt.tracing import trace
from microgpt.tracing.program import shipped_program
from microgpt.tracing.provenance import terms_of
from microgpt.tracing.terms import Term
from microgpt_talk import shipped
from microgpt_talk.rendering.talk import Talk
from microgpt_talk.server.render_pool import RenderPool
from microgpt_talk.server.scheduling import is_large
from microgpt_talk.store.library import Library

import talks

LETTERS = string.ascii_lowercase
PROGRAM = shipped_program()


def untrained(**settings):
    recipe = RECIPES["talk"].changed(num_steps=1, **{"block_size": 65, **settings})
    rng, table = np.random.default_rng(0), shapes(recipe.config, len(LETTERS) + 1)
    weights = {name: rng.normal(0, 0.1, shape) for name, shape in table.items()}
    snapshots = [Snapshot(1, weights, None)]
    return Model(recipe, [*LETTERS], ListInfo("none", "0" * 64, 1), np.ones(1), snapshots)


def long_names(count):
    rng = random.Random(0)
    return tuple("".join(rng.choices(LETTERS, k=64)) for _ in range(count))


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / MEGABYTE
    finally:
        tracemalloc.stop()


def test_measuring_many_heads_on_long_names_takes_little_memory():
    model, names = untrained(n_layer=8, n_head=16), long_names(40)
    batches = Corpus(names, model.uchars, 65).test_batches()
    # In one batch, the shares alone would take 170 MB.
    assert peak_megabytes(lambda: survey_heads(model, Examples(names))) < 100
    assert peak_megabytes(lambda: survey_detectors(model, Examples(names))) < 100
    assert peak_megabytes(lambda: model.network().mean_loss(batches)) < 100


def test_a_wide_model_is_surveyed_on_fewer_names():
    found = survey_heads(untrained(n_embd=256), Examples(long_names(3000)))
    assert 50 < found.name_count <= 125


def test_measuring_in_pieces_changes_no_number(monkeypatch):
    model, names = model_file.shipped("talk"), bundled_names()[:2000]
    batches = Corpus(names, model.uchars, 16).test_batches()
    whole, loss = survey_heads(model, Examples(names)), model.network().mean_loss(batches)
    rates = survey_detectors(model, Examples(names)).firing_rates
    monkeypatch.setattr(network, "MOST_CELLS", 30_000)
    pieced = survey_heads(model, Examples(names))
    assert model.network().mean_loss(batches) == pytest.approx(loss, rel=1e-12)
    assert pieced.habits[0] == [pytest.approx(habit) for habit in whole.habits[0]]
    assert pieced.magnets == whole.magnets
    assert np.allclose(pieced.mean_shares, whole.mean_shares)
    assert np.allclose(survey_detectors(model, Examples(names)).firing_rates, rates)


def test_names_with_prefixes_of_any_length_are_those_of_the_readable_model(monkeypatch):
    monkeypatch.setattr("microgpt.sampling.sampler.NAMES_AT_ONCE", 4)
    model, sampler = untrained(n_layer=2, block_size=12), Sampler(seed=3)
    prefixes = ["ab", "", "abcdefghijk", "z", "abc", "abcde"] * 2
    written = [PROGRAM.on(model).sample(p, 1, sampler.rng(i)) for i, p in enumerate(prefixes)]
    assert write_names(model, prefixes, sampler) == written


def test_a_click_makes_terms_only_for_what_it_opens():
    def terms():
        return sum(isinstance(thing, Term) for thing in gc.get_objects())

    model, before = untrained(n_layer=2, n_embd=64), terms()
    tokens = trace.tokens_of(model, "abc")
    logit = terms_of(PROGRAM, model, tokens, "logits", Sampler())[5]
    assert logit.value == pytest.approx(
        trace.step_after(PROGRAM, model, tokens).recorded["logits"][5]
    )
    assert sum(map(float, logit.addends())) == pytest.approx(logit.value)
    assert logit.named_operands()[1].origin[:2] == ("lm_head", 5 * 64)
    assert terms() - before < model.parameter_count / 10


def test_a_step_knows_its_size():
    model = untrained(n_layer=2, n_head=16, n_embd=32)
    trace.trace(model, "")
    estimate = sum(trace.step_bytes(model, at) for at in range(1, 41)) / MEGABYTE
    assert 0.6 < peak_megabytes(lambda: trace.trace(model, "a" * 40)) / estimate < 1.2


def test_a_forgotten_step_costs_one_call_even_at_the_last_position(monkeypatch):
    model = untrained(n_embd=4, n_head=1, block_size=512)
    tokens, calls, real = trace.tokens_of(model, "a" * 511), [], PROGRAM.reporting.GPT.gpt
    monkeypatch.setattr(trace, "_steps", SizedCache(1))
    last = trace.step_after(PROGRAM, model, tokens)
    assert last.recorded["k_h.0.0"] == last.keys[0]
    monkeypatch.setattr(PROGRAM.reporting.GPT, "gpt", lambda *a: calls.append(real(*a)))
    assert trace.step_after(PROGRAM, model, tokens[:300]).keys == [last.keys[0][:300]]
    assert len(calls) == 1


def test_a_cache_forgets_the_stalest_to_stay_within_its_bytes():
    cache = SizedCache(10, most_bytes=100)
    for key in "abbc":
        cache.put(key, key, 40)
        cache.get("a")
    assert [*map(cache.get, "abc")] == ["a", None, "c"]
    cache.put("d", "d", 500)
    assert [*map(cache.get, "acd")] == [None, None, "d"]


def test_an_altered_model_copies_only_what_changes():
    model = untrained()
    copy = altered(model, ("mlp0",), (Edit("wte", 0, 1),))
    copied = {name for name, w in copy.weights.items() if w is not model.weights[name]}
    assert copied == {"wte", "layer0.mlp_fc2"}
    assert model.weights["wte"][0, 0] != 1


def test_what_was_measured_does_not_keep_a_model_alive():
    model = replace(model_file.shipped("talk"))
    terms_of(PROGRAM, model, trace.tokens_of(model, "em"), "logits", Sampler())
    survey_heads(model, Examples(bundled_names()[:100]))
    survey_detectors(model, Examples(bundled_names()[:100]))
    alive = weakref.ref(model)
    del model
    assert alive() is None


def test_copies_of_a_large_model_are_not_all_kept_as_lists():
    model = untrained(n_layer=2, n_embd=256)
    copies = [altered(model, edits=(Edit("wte", 0, value),)) for value in range(3)]
    programs = [weakref.ref(PROGRAM.on(copy)) for copy in copies]
    assert programs[0]() is None
    assert programs[-1]() is PROGRAM.on(copies[-1])


@pytest.fixture(scope="module")
def large(client):
    model = untrained(n_layer=4, n_head=16, block_size=20)
    name = client.post("/api/models?name=large", content=model_file.to_bytes(model)).json()["name"]
    yield name
    client.delete(f"/api/models/{name}")


def test_no_shipped_model_is_large():
    assert not any(is_large(model_file.shipped(name)) for name in model_file.SHIPPED)


@pytest.mark.parametrize(
    "path", ["/parts/slides/mlp", "/slides/mlp", "/lab", "/presenter", "/", "/parts/read/mlp"]
)
def test_only_a_shipped_models_later_keys_are_drawn_on_the_event_loop(
    client, large, monkeypatch, path
):
    threads, real = [], Talk.respond

    def respond(self, path, query):
        if query.get("seed") == "7":  # the server's warm-up draws too
            threads.append(threading.current_thread())
        return real(self, path, query)

    monkeypatch.setattr(Talk, "respond", respond)
    asked = [f"{path}?model={model}" for model in ("talk", "deep", large)]
    for url in (
        f"{asked[0]}&prefix=a",
        *asked,
        f"{asked[0]}&step=0",
        f"/lab/compare?other={large}",
    ):
        assert client.get(f"{url}&seed=7").status_code == 200
    first_visit, next_key, small, first_large, another_step, second_large = threads
    assert next_key is client.portal.call(threading.current_thread)
    assert next_key not in (first_visit, another_step)
    assert len({next_key, small, first_large}) == 3
    assert first_large is second_large


def test_one_view_does_not_wait_for_another(monkeypatch):
    slow, quick = (talks.view(Library(), model=name) for name in ("gist", "talk"))
    other = threading.Thread(target=lambda: quick.step)

    def step_after(program, model, tokens):
        if model is slow.model:
            other.start()
            other.join(talks.PATIENCE)
        return other.is_alive()

    monkeypatch.setattr("microgpt_talk.rendering.view.step_after", step_after)
    assert slow.step is False


def test_nothing_is_guessed_for_a_large_model(client, large):
    assert client.post("/parts/slides/mlp", json=[f"model={large}"]).json() == [None]


def test_the_pools_helpers_never_load_a_large_model(tmp_path):
    model_file.save(untrained(n_layer=4, n_head=16), path := tmp_path / "large.safetensors")
    library = Library(str(path))
    pool, talk, path = RenderPool(library), shipped.talk(library), "/parts/slides/rmsnorm"
    pool._helpers.submit = lambda *job: pytest.fail("A helper was asked.")
    with ThreadPoolExecutor(1) as thread:  # Playwright may be running a loop on this one
        reply = thread.submit(asyncio.run, pool.respond(talk, path, {}, "large")).result()
    assert gzip.decompress(reply.body) == talk.respond(path).body
    assert pool._opened == "talk"
