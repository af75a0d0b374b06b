"""Which of our languages a tag means. A site has no server, so site/language.js does the same."""

import re
from collections.abc import Sequence

LONGEST_TAG = 35  # as BCP 47 advises
LONGEST_HEADER = 300
TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:-[a-z\d]{1,8})*")
WISH = re.compile(r"\s*([\w-]+)\s*(?:;\s*q=([01](?:\.\d{0,3})?)\s*)?")


def nearest(asked: str, tags: Sequence[str]) -> str | None:
    """zh-TW and zh-hant-HK mean zh-Hant, and so does plain zh. zh-CN has another script."""
    asked = asked.lower().replace("_", "-")
    if len(asked) > LONGEST_TAG or not (parts := TAG.fullmatch(asked)):
        return None
    language, script, region = parts.groups()
    kin = [tag for tag in tags if tag.lower().partition("-")[0] == language]
    for tag in sorted(kin, key=len, reverse=True):
        if f"{asked}-".startswith(f"{tag.lower()}-"):
            return tag
    if kin and region and not script:
        script = _usual_script(language, region)
    return next((tag for tag in kin if not script or _script_of(tag) in (script, None)), None)


def by_preference(accept_language: str) -> list[str]:
    wishes = filter(None, map(WISH.fullmatch, accept_language[:LONGEST_HEADER].split(",")))
    weights = [(wish[1], float(wish[2] or 1)) for wish in wishes]
    return [tag for tag, weight in sorted(weights, key=lambda pair: -pair[1]) if weight]


def _script_of(tag: str) -> str | None:
    parts = TAG.fullmatch(tag.lower())
    return parts[2] if parts else None


def _usual_script(language: str, region: str) -> str:
    from babel.core import get_global

    likely = get_global("likely_subtags")
    full: str = likely.get(f"{language}_{region.upper()}") or likely.get(language, "_")
    return full.split("_")[1].lower()
