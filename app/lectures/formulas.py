"""LaTeX as MathML."""

import re
from html import unescape
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from microgpt.errors import InputError
from microgpt.phrases import phrase

MOST_CHARACTERS = 2000
NOT_LAYOUT = ("href", "style", "class", "id", "src")
# A macro would last for one formula only, and a few that use each other can fill any memory.
DEFINITION = re.compile(r"\\(?:newcommand|newenvironment|def)(?![a-zA-Z])")
OPERANDS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}


class Formula(NamedTuple):
    mathml: str
    width: float  # in ems, roughly
    height: float


def typeset(latex: str, *, is_block: bool) -> Formula:
    if len(latex) > MOST_CHARACTERS:
        raise InputError(
            phrase("A formula may have %(most)s characters.", most=format(MOST_CHARACTERS, ","))
        )
    formula = latex.strip()
    if latex.count("{") - latex.count(r"\{") != latex.count("}") - latex.count(r"\}"):
        raise InputError(
            phrase(
                "The formula “%(formula)s” cannot be read: its braces do not pair up.",
                formula=formula,
            )
        )
    if definition := DEFINITION.search(latex):
        raise _unknown(formula, definition[0])
    # The converter lines rows up only under this name.
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
    try:
        math = convert_to_element(latex, display="block" if is_block else "inline")
    except Exception as error:  # its errors have no common class, and no message
        raise InputError(
            phrase(
                "The formula “%(formula)s” cannot be read: a part of it is missing.",
                formula=formula,
            )
        ) from error
    # Its own serialiser would let \text{<b>} through as markup, and \href as a link.
    for element in math.iter():
        if element.tag != "mtext" and re.fullmatch(r"\\[a-zA-Z]+", element.text or ""):
            raise _unknown(formula, element.text)
        if len(element) < OPERANDS.get(element.tag, 0):
            raise InputError(
                phrase(
                    "The formula “%(formula)s” cannot be read: a part of it is missing.",
                    formula=formula,
                )
            )
        element.text = element.text and unescape(element.text)
        element.attrib = {k: v for k, v in element.attrib.items() if k not in NOT_LAYOUT}
    return Formula(tostring(math, encoding="unicode", short_empty_elements=False), *_size(math))


def _unknown(formula: str, command: str | None) -> InputError:
    return InputError(
        phrase(
            "The formula “%(formula)s” cannot be read: %(command)s is not a known command.",
            formula=formula,
            command=command,
        )
    )


def _size(element: Element) -> tuple[float, float]:
    if not len(element):
        return len(element.text or "") * (1.1 if element.tag == "mo" else 0.62), 1.2
    widths, heights = zip(*map(_size, element), strict=True)
    match element.tag:
        case "mfrac" | "mtable":
            return max(widths) + 0.4, sum(heights) + 0.3 * len(heights)
        case "mtr":
            return sum(widths) + 0.8 * len(widths), max(heights)
        case "munder" | "mover" | "munderover":
            return max(widths), heights[0] + 0.7 * sum(heights[1:])
        case "msub" | "msup" | "msubsup":
            return widths[0] + 0.7 * max(widths[1:]), heights[0] + 0.35 * sum(heights[1:])
    return sum(widths), max(heights)
