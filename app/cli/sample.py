"""`microgpt-talk sample`"""

from argparse import Namespace

from .models import open_model, program_in


def run(options: Namespace) -> None:
    model = open_model(options.model, program_in(options))
    is_text = model.stored.recipe.is_gpt2
    samples = model.write(
        options.prefix, options.count, options.temperature, options.seed, options.length
    )
    for i, sample in enumerate(samples):
        print("\n" * (is_text and i > 0) + sample)
