"""LaTeX as MathML."""

import re
from html import unescape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from microgpt.errors import InputError

MOST_CHARACTERS = 2000
NOT_LAYOUT = ("href", "style", "class", "id", "src")
OPERANDS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}


def as_mathml(latex: str, *, is_block: bool) -> str:
    if len(latex) > MOST_CHARACTERS:
        raise InputError(f"A formula may have {MOST_CHARACTERS:,} characters.")
    unreadable = f"The formula “{latex.strip()}” cannot be read"
    if latex.count("{") - latex.count(r"\{") != latex.count("}") - latex.count(r"\}"):
        raise InputError(f"{unreadable}: its braces do not pair up.")
    # The converter lines rows up only under this name.
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
    try:
        math = convert_to_element(latex, display="block" if is_block else "inline")
    except Exception as error:  # its errors have no common class, and no message
        raise InputError(f"{unreadable}: a part of it is missing.") from error
    # Its own serialiser would let \text{<b>} through as markup, and \href as a link.
    for element in math.iter():
        if element.tag != "mtext" and re.fullmatch(r"\\[a-zA-Z]+", element.text or ""):
            raise InputError(f"{unreadable}: {element.text} is not a known command.")
        if len(element) < OPERANDS.get(element.tag, 0):
            raise InputError(f"{unreadable}: a part of it is missing.")
        element.text = element.text and unescape(element.text)
        element.attrib = {k: v for k, v in element.attrib.items() if k not in NOT_LAYOUT}
    return tostring(math, encoding="unicode", short_empty_elements=False)
