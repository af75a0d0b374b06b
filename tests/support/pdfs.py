"""What a PDF holds."""

import re

from pypdfium2 import PdfDocument
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE


def texts(content):
    """Of each page, without spaces, since a PDF only implies them."""
    with PdfDocument(content) as pdf:
        return [re.sub(r"\s", "", page.get_textpage().get_text_range()) for page in pdf]


def has_a_picture(content):
    with PdfDocument(content) as pdf:
        return any(list(page.get_objects([FPDF_PAGEOBJ_IMAGE])) for page in pdf)
