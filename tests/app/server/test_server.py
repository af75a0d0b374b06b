import pytest
from hypothesis import given
from hypothesis import strategies as st

import talks

SLUGS = talks.SLUGS


def last_probs(client, **query):
    return client.get("/api/trace", params=query).json()["steps"][-1]["probs"]


def test_the_slides_are_listed_in_order(client):
    listed = client.get("/api/slides").json()
    assert [slide["slug"] for slide in listed] == SLUGS
    assert listed[0].keys() == {"slug", "title", "chapter", "minutes"}


def test_a_trace_has_every_layer_head_and_position(client):
    trace = client.get("/api/trace?model=deep&prefix=em").json()
    assert trace["vocabulary"][-2:] == ["z", "BOS"]
    assert [step["token_id"] for step in trace["steps"]] == [26, 4, 12]
    assert [
        [len(row) for row in layer["attn_logits"]] for layer in trace["steps"][2]["layers"]
    ] == [
        [3, 3, 3],
        [3, 3, 3],
    ]


def test_temperature_zero_picks_the_likeliest(client):
    plain, greedy = (last_probs(client, prefix="em", temperature=t) for t in (1, 0))
    assert greedy == [float(p == max(plain)) for p in plain]


def test_capitals_are_folded(client):
    assert last_probs(client, prefix="EmM") == last_probs(client, prefix="emm")


def test_an_earlier_snapshot_knows_less(client):
    assert max(last_probs(client, prefix="q", step=0)) < 0.1 < max(last_probs(client, prefix="q"))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("temperature=nan", "finite"),
        ("temperature=-1", "temperature"),
        ("temperature=1e300", "temperature"),
        ("temperature=warm", "temperature"),
        ("model=nobody", "nobody"),
        ("model=../models/talk.safetensors", "no model"),
        ("prefix=em3", "“3”"),
        ("prefix=" + "a" * 16, "15 letters"),
        ("prefix=" + "a" * 5000, "200"),
    ],
)
def test_bad_values_get_a_reason(client, query, cause):
    reply = client.get(f"/api/trace?{query}")
    assert reply.status_code in (404, 422)
    assert cause in reply.json()["detail"]


def test_a_bad_link_gets_a_page_that_says_why(client):
    reply = client.get("/slides/<b>nothing")
    assert reply.status_code == 404
    assert "no slide called “&lt;b&gt;nothing”" in reply.text


def test_blank_values_mean_the_defaults(client):
    assert client.get("/slides/mlp?prefix=&position=&temperature=&model=").status_code == 200


def test_a_foreign_host_is_refused(client):
    assert client.get("/api/slides", headers={"Host": "example.test"}).status_code == 400


def test_the_openapi_description_names_the_trace(client):
    assert "attn_weights" in client.get("/openapi.json").text


@pytest.mark.slow
@pytest.mark.parametrize("slug", SLUGS)
@given(
    query=st.fixed_dictionaries(
        {"prefix": st.text("aemzQ", max_size=17) | st.text(max_size=6)},
        optional={
            "model": st.sampled_from(["gist", "gist-early", "deep"]),
            "temperature": st.floats(0, 10),
            "step": st.sampled_from([0, 10**6]),
            "top_p": st.floats(0.001, 1),
            "prompt": st.text(max_size=5) | st.text("To be\n", max_size=70),
            "matrix": st.sampled_from(["attn_wq", "mlp_fc1", "lm_head"]),
            "operation": st.sampled_from(["sum", "product"]),
            **dict.fromkeys(["overflows", "from_nothing"], st.booleans()),
            **dict.fromkeys(["w", "x", "c"], st.floats(-9, 9)),
            **dict.fromkeys(
                [
                    *("position", "layer", "head", "detector", "stage", "seed"),
                    *("row", "cell", "token", "use", "size", "top_k"),
                ],
                st.integers(0, 5) | st.just(999),
            ),
        },
    )
)
def test_any_state_renders_and_typed_text_stays_text(client, slug, query):
    query["prefix"] += '"><hr>'
    reply = client.get(f"/slides/{slug}", params=query)
    assert reply.status_code == 200
    assert "<hr>" not in reply.text
    assert '="nan' not in reply.text
    assert 'width="-' not in reply.text
    assert 'height="-' not in reply.text


@pytest.mark.slow
@pytest.mark.parametrize("model", ["talk", "gist-early", "jin-yong", "deep"])
@pytest.mark.parametrize("query", ["prefix=", "step=0&temperature=0", "prefix=christopherjame"])
def test_every_question_has_a_right_answer_and_a_wrong_one(client, model, query):
    page = client.get(f"/read?model={model}&{query}").text
    questions = page.split("<fieldset")[1:]
    assert len(questions) >= 2 * len(talks.CHAPTERS)
    assert all('class="right"' in asked and 'class="wrong"' in asked for asked in questions)
    assert client.get(f"/code?model={model}&{query}").status_code == 200


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/run", r'{"recipe": "\ud800"}'),
        ("/api/run", r'{"list": "\udfff"}'),
        ("/api/run", r'{"name": "a\ud800", "steps": 1}'),
        ("/api/run", r'{"\ud800": 1, "steps": 1}'),
        ("/parts/slides/mlp", r'["prefix=\ud800"]'),
    ],
)
def test_half_a_character_in_json_gets_a_reason(client, path, body):
    reply = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422
    assert "lone surrogate" in reply.json()["detail"]
