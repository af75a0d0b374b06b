"""Finds the number that a click asks about."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from .catalogue import Slide
from .gradient_inspector import GradientExplanation, inspect_gradient
from .gradients import MARK
from .inspector import Explanation, Inquiry, Listing, inspect, inspect_working
from .view import View

if TYPE_CHECKING:
    from .talk import Talk


def explain(
    talk: Talk, query: Mapping[str, str]
) -> tuple[View, Explanation | GradientExplanation | Listing]:
    inquiry = Inquiry.parse(query)
    if "slide" not in query:
        inquiry = talk.with_its_program(inquiry)
        view = View(talk.library, talk.program_named(inquiry.program), inquiry, inquiry)
        return view, (inspect_gradient if inquiry.var.startswith(MARK) else inspect)(view, inquiry)
    catalogue, slug = talk.lecture.catalogue, query["slide"]
    others = {catalogue.listing.slug: catalogue.listing, **catalogue.benches}
    unit = others.get(slug) or talk.lecture[slug].slide
    view = talk.view(unit, dict(parse_qsl(query.get("state", ""), keep_blank_values=True)))
    if view.program.is_edited and isinstance(unit, Slide):
        from .edited import run_slide

        run_slide(talk.templates, unit, view)
    elif not view.program.is_edited:
        talk.templates.run(unit, view)
    return view, inspect_working(view, inquiry)
