"""What a site has in place of the safetensors library and of GPT-2 gives the same results."""

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from microgpt.arrays.kernels import softmax
from microgpt.errors import InputError
from microgpt.sampling.reader import reader_of
from microgpt_talk.browser import tensor_files
from microgpt_talk.browser.recorded_gpt2 import RecordedReader, record
from microgpt_talk.store.library import Library

TENSORS = arrays(st.sampled_from(list(tensor_files.DTYPES.values())), array_shapes(max_dims=2))


def described(tensors):
    return {name: (found.dtype, found.shape, found.tobytes()) for name, found in tensors.items()}


@given(st.dictionaries(st.text("abë.0", min_size=1), TENSORS, min_size=1, max_size=4))
def test_each_reads_what_the_other_writes(tensors):
    ours = tensor_files.TensorFile(safetensors.numpy.save(tensors, {"a": "ë"}))
    assert ours.metadata() == {"a": "ë"}
    assert described({name: ours.get_tensor(name) for name in tensors}) == described(tensors)
    theirs = safetensors.numpy.load(tensor_files.save(tensors, {"a": "ë"}))
    assert described(theirs) == described(tensors)


@given(st.integers(0, 100))
def test_a_file_cut_short_is_refused(length):
    whole = tensor_files.save({"weights": np.ones((4, 4))}, {})
    with pytest.raises(tensor_files.SafetensorError):
        tensor_files.TensorFile(whole[: -1 - length])


def test_a_recording_gives_the_models_own_numbers_and_refuses_other_prompts(tmp_path):
    real = reader_of(Library().text_model)
    record(real, ["Good morrow", "ROMEO:"], tmp_path / "recorded.npz")
    recorded = RecordedReader(tmp_path / "recorded.npz")
    ids = recorded.vocabulary.encode("ROMEO:")
    assert recorded.vocabulary.decode(ids) == "ROMEO:"
    assert described(vars(recorded.read(ids))) == described(vars(real.read(ids)))
    found, expected = (softmax(each.logits_by_layer(each.read(ids))) for each in (recorded, real))
    assert found.argmax(axis=1).tolist() == expected.argmax(axis=1).tolist()
    assert found.max(axis=1) == pytest.approx(expected.max(axis=1))
    with pytest.raises(InputError, match="only the prompts"):
        recorded.vocabulary.encode("JULIET:")
