"""How the fitted steps do on short lists: python -m benchmarks.fitting FOLDER [SETTINGS]

FOLDER is the one that `make models` reads. SETTINGS are those of a recipe, as JSON.
"""

import json
import math
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from microgpt.lists.bundled import bundled_names
from microgpt.store.model_file import shipped
from microgpt.training.fine_tuning import Start
from microgpt.training.held_out import split_held_out
from microgpt.training.planning import choose_recipe
from microgpt.training.run import train

LISTS_OF_SIZE = {10: 10, 30: 10, 40: 10, 200: 4, 1500: 2}
FILES = {
    "Dinosaurs": "dinosaurs.txt",
    "Korean": "untidy/korean.txt",
    "Chinese": "three-kingdoms.txt",
}


def summary(source: Sequence[str], size: int, settings: dict[str, Any], start: Start | None) -> str:
    steps, gains, new = [], [], []
    for seed in range(LISTS_OF_SIZE[size]):
        names = random.Random(seed).sample(source, min(size, len(source)))
        recipe = choose_recipe(None, settings | {"seed": seed}, names, start)
        result = train(names, recipe, "", start)
        steps.append(result.model.step)
        if (loss := result.model.held_out_loss) is not None:
            gains.append(math.log(result.model.vocab_size) - loss)
        learned = set(split_held_out(names)[0])
        new += [bool(name) and name not in learned for name in result.samples]
    wins = f"{sum(gain > 0 for gain in gains)}/{len(gains)}"
    return f"{mean(steps):.0f} steps, {mean(gains):+.2f}, {wins}, {mean(new):.0%} new"


def main(folder: str, settings: str = "{}") -> None:
    sources = {"US": bundled_names()} | {
        title: tuple(Path(folder, file).read_text("utf-8").lower().split())
        for title, file in FILES.items()
    }
    for start in (None, Start("talk", shipped("talk"))):
        print(f"\n| {'From talk' if start else 'Fresh'} | {' | '.join(sources)} |")
        print("|---" * (len(sources) + 1) + "|")
        for size in LISTS_OF_SIZE:
            cells = (summary(each, size, json.loads(settings), start) for each in sources.values())
            print(f"| {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
