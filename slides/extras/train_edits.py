"""Trains each edit that ships, for the slide change-the-code. `make models` runs this."""

import json
from pathlib import Path

from microgpt.lists.bundled import bundled_names, fingerprint
from microgpt.tracing.edits import EDITS, shipped_edit
from microgpt.tracing.program import shipped_program
from microgpt.training.edited.edit import Edit
from microgpt.training.planning import choose_recipe
from microgpt.training.run import train
from microgpt_talk.rendering.talk import ORIGINAL

from .change_the_code import TRAINED

SEEDS = range(42, 47)  # the first is the usual one, so pressing Train repeats that run


def main() -> None:
    names = bundled_names()
    programs = {ORIGINAL: shipped_program()} | {name: shipped_edit(name) for name in EDITS}
    runs = {}
    for name, program in programs.items():
        edit = Edit(name, program)
        recipe = choose_recipe(None, {}, names, None, edit)
        models = [train(names, recipe.changed(seed=seed), "", None, edit).model for seed in SEEDS]
        runs[name] = {
            "fingerprint": program.fingerprint,
            "names": fingerprint(names),
            "batch_size": recipe.batch_size,
            "steps": list(models[0].history),
            "curves": [[round(s.held_out_loss or 0, 4) for s in m.snapshots] for m in models],
        }
    lines = (f"{json.dumps(name)}: {json.dumps(run)}" for name, run in runs.items())
    Path(__file__).with_name(TRAINED).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
