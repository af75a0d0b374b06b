"""What gpt.py's helpers make of the logits, on floats or on `Term`s.

`scaled`: the logits over the temperature. `probs`: their softmax. `trimmed`: what is left of
that after top-k and top-p. `loss`: what each token would cost, were it the answer.
`logits@x_embedded`, `probs@x_embedded`: what `lm_head` makes of an earlier vector.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from ..sampling.sampler import Sampler
from ..sampling.trimming import trim
from .instrument import listening

READOUTS = ("logits", "scaled", "probs", "trimmed", "loss")


def look_up(
    address: str,
    recorded: Mapping[str, Any],
    state_dict: Mapping[str, Any],
    reporting: ModuleType,
    sampler: Sampler,
    on_made: Callable[[str, Any, int | None], None] = lambda address, value, line: None,
) -> Any:
    """A recorded value, a matrix or a readout. `on_made` hears each step towards a readout."""
    if address in recorded:
        return recorded[address]
    if address in state_dict:
        return state_dict[address]
    kind, at, source = address.partition("@")
    if kind not in READOUTS:
        raise KeyError(address)
    made: dict[str, Any] = {}

    def keep(label: str, value: Any, line: int | None = None) -> None:
        made[label] = value
        on_made(label + at + source, value, line)

    if at:
        keep("logits", reporting.linear(recorded[source], state_dict["lm_head"]))
    else:
        made["logits"] = recorded["logits"]
    if kind != "logits":
        temperature = 1 if kind == "loss" else sampler.temperature
        with listening(lambda site, turn, value: keep(site.label, value, site.line)):
            keep("probs", reporting.chances(made["logits"], temperature))
    if kind == "trimmed":
        keep("trimmed", trim(made["probs"], sampler.top_k, sampler.top_p))
    if kind == "loss":
        keep("loss", [*map(reporting.surprise, made["probs"])])
    return made[kind]
