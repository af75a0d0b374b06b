"""`microgpt-talk download gpt2`"""

import sys
from argparse import Namespace

from tqdm import tqdm

from microgpt.gpt2 import pretrained

from ..store.gpt2_source import require_libraries


def run(options: Namespace) -> None:
    require_libraries()
    size = pretrained.DOWNLOAD_MEGABYTES
    print(f"Fetching {pretrained.REPOSITORY}, about {size} MB (Ctrl-C cancels)", file=sys.stderr)
    with tqdm(total=size * 1e6, unit="B", unit_scale=True, leave=False) as bar:
        folder = pretrained.download(
            bar.update, lambda name: bar.write(f"{name} is damaged. Fetching it again.", sys.stderr)
        )
    print(f"GPT-2 is in {folder}, and now works offline.")
