"""Slides under an edited program. What was written for the original gives way where it must.

A slide is about the lines that it lights, those between two variables that it draws, and those
that its front matter `assumes`. If one has changed, its words give way to the diff. So does its
figure, to the program's own variables, unless its front matter says that it `follows` that line.
"""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from markupsafe import Markup

from microgpt.edited.comparison import Comparison
from microgpt.edited.model import EditedModel
from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.tracing.edits import Change
from microgpt.tracing.faults import NotAvailableError, ProgramError, UntrainedError, guarded

from .catalogue import Slide
from .templates import Templates
from .vec import Vec
from .view import View

SECONDS_A_SLIDE = 20  # for whatever a slide calls that has no shorter limit of its own
MOST_VARIABLES = 24
BY_POSITION = {"k_h", "v_h", "attn_logits", "attn_weights"}
SIZES = ("n_layer", "n_embd", "n_head", "block_size")
SENTENCES = re.compile(r'<p(?! class="unavailable")[ >].*?</p>', re.DOTALL)


class Variable(NamedTuple):
    name: str
    line: int
    vec: Vec
    is_edited: bool


class Variables(NamedTuple):
    rows: list[Variable]
    probs: Vec | None  # `None` if the program cannot run here


def run_slide(templates: Templates, slide: Slide, view: View) -> tuple[Slide, Any]:
    """The slide as it can be shown, and its parts."""
    comparison = view.comparison
    try:
        with guarded(SECONDS_A_SLIDE, view.program.edited_lines):
            parts = templates.run(slide, view)
            _require_one_a_position(view)
    except UntrainedError as error:
        trouble: InputError | None = _about_another_model() if _has_trained(view) else error
    except (NotAvailableError, ProgramError) as error:
        trouble = error
    except InputError:
        raise
    except Exception:  # it was written for other shapes or other variables
        trouble = NotAvailableError(phrase("This figure is not available for this program."))
    else:
        trouble = None
    about = _lines_about(slide, view, comparison)
    followed = comparison.lines_named(slide.facts.follows)
    changes = comparison.touching(about)
    if trouble or comparison.changing(about - followed):
        view.usage.has_given_way = True
        return _as_variables(templates, slide, view, changes or comparison.changes, trouble)
    if not changes:
        return slide, parts
    view.usage.has_given_way = True
    figure, code = (Markup(SENTENCES.sub("", getattr(parts, x, ""))) for x in ("figure", "code"))
    variables = {"view": view, "parts": parts, "drawing": figure, "lines": code, "changes": changes}
    return slide, templates.exports(
        "edited/followed.html", **variables, has_trained=_has_trained(view)
    )


def _has_trained(view: View) -> bool:
    return isinstance(view.trained, EditedModel) and view.trained.has_record


def _about_another_model() -> InputError:
    return NotAvailableError(phrase("This figure is of a model that another program trained."))


def _require_one_a_position(view: View) -> None:
    """Figures set these beside the letters, so after a cut they would be beside the wrong ones."""
    for label in BY_POSITION & view.usage.names:
        if len(view.read(view.address(label))) != view.position + 1:
            raise NotAvailableError(phrase("This figure is not available for this program."))


def _as_variables(
    templates: Templates,
    slide: Slide,
    view: View,
    changes: list[Change],
    trouble: InputError | None,
) -> tuple[Slide, Any]:
    view = view.unnoted()
    try:
        found = Variables(_variables(view, changes), view.vec("probs", temperature=1))
    except (NotAvailableError, ProgramError) as error:
        found, trouble = Variables([], None), error
    parts = templates.exports(
        "edited/variables.html",
        view=view,
        found=found,
        has_trained=_has_trained(view),
        changes=changes,
        trouble=trouble and trouble.args[0],
        line=trouble.line if isinstance(trouble, ProgramError) else None,
    )
    shown = {"layout": "split", "inputs": ("prefix", "position", "model", "step")}
    return replace(slide, facts=slide.facts.model_copy(update=shown)), parts


def sizes_overruled(view: View) -> str:
    """A remark, if the program's `Config` was given a size that the model does not have."""
    own, usual = view.program.module.Config, view.program.original.module.Config
    for name in SIZES:
        size, kept = getattr(own, name, None), getattr(view.config, name)
        if size not in (getattr(usual, name), kept):
            return phrase(
                "This model keeps %(name)s = %(size)s. Train one to use yours.",
                name=name,
                size=kept,
            )
    return ""


def _lines_about(slide: Slide, view: View, comparison: Comparison) -> set[int]:
    names, assumed = view.usage.names, [*slide.facts.assumes]
    if any("@" in name for name in names):  # an earlier x, read as if it were the last
        assumed += ["gpt.x_after_mlp", "gpt.logits"]
    return view.usage.lines | comparison.lines_between(names) | comparison.lines_named(assumed)


def _variables(view: View, changes: list[Change]) -> list[Variable]:
    """Those that hold numbers, in the order of their lines. Of many, those nearest the changes."""
    source, recorded = view.program.source, view.step.recorded
    edited = {source.statement_at(x.number)[0].number for c in changes for x in c.added}
    rows = []
    for site in sorted(view.program.gpt_sites.values(), key=lambda site: site.line):
        at = view.address(site.label)
        value = recorded.get(at)
        values = [value] if type(value) is float else value
        if type(values) is list and values and all(type(z) in (int, float) for z in values):
            vec = Vec(values, at, 0, view.query(at))
            rows.append(Variable(site.variable, site.line, vec, site.line in edited))
    nearest = sorted(rows, key=lambda row: min((abs(row.line - n) for n in edited), default=0))
    return [row for row in rows if row in nearest[:MOST_VARIABLES]]
