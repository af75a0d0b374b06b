"""`microgpt-talk sample`"""

import secrets
from argparse import Namespace

from microgpt.sampling.prefix import require_clean
from microgpt.sampling.reader import reader_of
from microgpt.sampling.sampler import Sampler, write_names

from ..store.library import Library

USUAL_COUNT = 20


def run(options: Namespace) -> None:
    library = Library(options.model)
    seed = secrets.randbits(32) if options.seed is None else options.seed
    sampler = Sampler(options.temperature, seed)
    if library.opened_a_text_model:
        reader = reader_of(library.text_model)
        ids = reader.vocabulary.encode(options.prefix)
        for i in range(options.count or 1):
            written = reader.write(ids, options.length, sampler, sampler.rng(i))
            print("\n" * bool(i) + options.prefix + reader.vocabulary.decode(written))
    else:
        model = library.get(None)
        prefixes = [require_clean(model, options.prefix)] * (options.count or USUAL_COUNT)
        print("\n".join(write_names(model, prefixes, sampler)))
