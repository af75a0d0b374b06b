"""Writes the Jin Yong list in Traditional characters. `make models` runs it; nothing imports it.

python -m microgpt.lists.traditional
"""

from pathlib import Path

from opencc import OpenCC

from .bundled import bundled_names

# OpenCC chooses by the words of ordinary prose, where 余 means 餘, "left over". Names differ.
SURNAMES = dict(zip("餘於範幹遊嶽甯", "余于范干游岳寧", strict=True))
WITHIN_NAMES = {"髮": "發", "臺": "台", "孃": "娘", "衝": "沖", "桃乾": "桃幹", "黃鐘": "黃鍾"}


def in_traditional_characters(names: tuple[str, ...]) -> list[str]:
    converted = OpenCC("s2tw").convert("\n".join(names))
    for wrong, right in WITHIN_NAMES.items():
        converted = converted.replace(wrong, right)
    return [SURNAMES.get(name[0], name[0]) + name[1:] for name in converted.split()]


if __name__ == "__main__":
    lines = [f"{name}\n" for name in in_traditional_characters(bundled_names("jin-yong"))]
    (Path(__file__).parent / "data" / "jin-yong-hant.txt").write_bytes("".join(lines).encode())
