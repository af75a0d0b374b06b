"""Which names a run holds out."""

import random
import zlib

from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES
from microgpt.training.held_out import is_in_the_tenth, split_held_out
from microgpt.training.run import train

OUTSIDE_THE_TENTH = [name for name in bundled_names()[:400] if not is_in_the_tenth(name)]


def test_ten_names_or_more_always_have_some_held_out_whatever_their_order():
    rng = random.Random(0)
    for _ in range(300):
        names = rng.choices(bundled_names()[:200], k=rng.randint(10, 40))
        kept, held_out = split_held_out(names)
        assert kept
        assert held_out
        assert not set(kept) & set(held_out)
        assert sorted(kept + held_out) == sorted(names)
        assert set(split_held_out(rng.sample(names, len(names)))[1]) == set(held_out)
        if by_checksum := [name for name in names if zlib.crc32(name.encode()) % 10 == 0]:
            assert held_out == by_checksum


def test_a_list_with_no_name_in_the_tenth_still_gives_up_a_tenth():
    assert [len(split_held_out(OUTSIDE_THE_TENTH[:n])[1]) for n in (9, 10, 30)] == [0, 1, 3]
    assert split_held_out(["ann"] * 12) == (["ann"] * 12, [])
    model = train(OUTSIDE_THE_TENTH[:10], RECIPES["talk"].changed(num_steps=2), "ten").model
    assert model.held_out_loss is not None
