"""Whether a model would give away a list of the user's, just by writing names."""

from microgpt.lists.bundled import bundled_fingerprints
from microgpt.phrases import phrase
from microgpt.recipes import LIMITS
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.store.caches import per_model
from microgpt.store.model import ListInfo, Model, ProgramNeededError

from .library import Library

TEMPERATURES = (0.5, 1)
NAMES_WRITTEN = 200  # at each temperature
RECITED_SHARE = 0.1  # of the list; or, of a long one, of the names written
MANY_PASSES = 10
NAMES_A_PASS = 10  # the shorter a list, the fewer passes it takes to learn by heart
WHICH = {  # by (is a text, is the latest)
    (False, True): phrase("its list"),
    (False, False): phrase("an earlier list"),
    (True, True): phrase("its text"),
    (True, False): phrase("an earlier text"),
}


@per_model(16)
def recital(model: Model, library: Library) -> str:
    """Why it should stay on this machine, to follow its name in a sentence. Empty if it may go."""
    for learned in model.learned_from:
        if learned.sha256 in bundled_fingerprints():
            continue
        which = WHICH[model.recipe.is_gpt2, learned.sha256 == model.trained_on.sha256]
        if names := library.list_with(learned.sha256):
            listed = {name[: model.config.block_size] for name in names}
            try:
                copied = len(listed & _written(model))
            except ProgramNeededError:
                return f"may recite {which}: an edited program trained it, so it was not tried."
            if copied >= RECITED_SHARE * min(len(listed), NAMES_WRITTEN * len(TEMPERATURES)):
                return phrase(
                    "recites %(which)s: in a trial it wrote %(copied)s of %(count)s names.",
                    which=which,
                    copied=format(copied, ","),
                    count=format(len(listed), ","),
                )
        elif (passes := _most_passes(model, learned)) > _many_passes(learned):
            return phrase(
                "may recite %(which)s: it read it up to %(passes)s times, and the original "
                "is not here to check.",
                which=which,
                passes=format(passes, ",.0f"),
            )
    return ""


def with_name(name: str, reason: str) -> str:
    # Translators: a model, then "recites …" or "may recite …".
    return phrase("“%(model)s” %(recites)s", model=name, recites=reason)


def reason_not_to_export(library: Library, name: str) -> str:
    """An export shows two models' writing: the named one's, and in the last chapter another's."""
    if reason := recital(library.get(name), library):
        return with_name(name, reason)
    if library.own_text_model and (reason := recital(library.own_text_model, library)):
        return phrase("The text model %(recites)s", recites=reason)
    return ""


def _written(model: Model) -> set[str]:
    """A viewer can go back to the first step, where a fine-tuned model knows its old list best."""
    moments = [model, model.history[min(model.history)]] if model.ancestors else [model]
    return {
        name
        for moment in moments
        for temperature in TEMPERATURES
        for name in write_names(moment, [""] * NAMES_WRITTEN, Sampler(temperature))
    }


def _many_passes(learned: ListInfo) -> float:
    return min(MANY_PASSES, learned.count / NAMES_A_PASS)


def _most_passes(model: Model, learned: ListInfo) -> float:
    """A step is one pass at most. An earlier run's batch is unknown, so the limit stands in."""
    _, largest_batch = LIMITS["batch_size"]
    runs = [(run.trained_on, run.steps, largest_batch) for run in model.ancestors]
    runs.append((model.trained_on, model.step, model.recipe.batch_size))
    row = model.config.block_size if model.recipe.is_gpt2 else 1  # a text is counted in characters
    return sum(
        steps * min(1, batch * row / max(learned.count, 1))
        for info, steps, batch in runs
        if info.sha256 == learned.sha256
    )
