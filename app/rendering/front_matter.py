"""The TOML between two lines of `+++` at the top of a slide's file."""

FENCE = "+++"


def split_front_matter(text: str) -> tuple[str, str]:
    """(front matter, body). Each has blank lines for the other, so errors name the file's lines."""
    lines = text.split("\n")
    fences = [number for number, line in enumerate(lines) if line.rstrip() == FENCE]
    if len(fences) < 2 or fences[0] != 0:
        return "", text
    end = fences[1]
    return "\n".join(["", *lines[1:end], ""]), "\n".join([""] * (end + 1) + lines[end + 1 :])
