"""One figure in another site's iframe."""

import pytest

import talks


@pytest.mark.parametrize("slug", ["one-head", "real-gpt2", talks.BENCHES[0]])
def test_a_figure_may_be_framed_and_has_no_way_to_change_anything(client, slug):
    reply = client.get(f"/embed/{slug}")
    assert reply.status_code == 200
    assert "frame-ancestors" not in reply.headers["content-security-policy"]
    assert "data-post" not in reply.text
    assert "<dialog" not in reply.text


@pytest.mark.parametrize("path", ["/", "/slides/one-head", "/lab", "/parts/embed/one-head"])
def test_nothing_else_may_be(client, path):
    assert "frame-ancestors 'none'" in client.get(path).headers["content-security-policy"]
