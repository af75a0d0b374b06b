"""Every page of the talk, and the parts that a page swaps in."""

from urllib.parse import urlencode

from microgpt.phrases import phrase

from ..errors import ForbiddenError, UnknownNameError
from ..languages.typesetting import as_a_tip
from ..store.recital import reason_not_to_export
from . import documents
from .formats import exact, summary
from .frames import Frame
from .lecture import Entry
from .routing import TEXT, Reply, Routes, Visit
from .source import line_html

routes = Routes()


def _entry(visit: Visit) -> Entry:
    """The slide or the bench that the path names, or else the first."""
    lecture = visit.talk.lecture
    if visit.path.startswith(("/lab", "/parts/lab")):
        bench = lecture.catalogue.bench(visit.slug or next(iter(lecture.catalogue.benches)))
        return Entry.aside(bench)
    if "/embed/" in visit.path and visit.slug in lecture.catalogue.benches:
        return Entry.aside(lecture.catalogue.bench(visit.slug))
    return lecture[visit.slug] if visit.slug else lecture.entries[0]


def _frame(visit: Visit) -> Frame:
    return documents.draw(visit.talk, _entry(visit), visit.query).frame


@routes.get("/parts/slides/{slug}", "/parts/lab/{slug}", entry=_entry)
def slide_parts(visit: Visit) -> Frame:
    """A slide, as the regions that its page swaps in."""
    return _frame(visit)


@routes.get("/", "/slides/{slug}", "/lab", "/lab/{slug}", entry=_entry)
def slide_page(visit: Visit) -> str:
    """A slide of the talk, or a bench of the lab."""
    return visit.page("deck.html", slide=_entry(visit).slide, frame=_frame(visit))


@routes.get("/parts/embed/{slug}", entry=_entry)
def embedded_parts(visit: Visit) -> Frame:
    """An embedded figure. It is on another's page, so it draws on no list of the user's."""
    return _frame(visit._replace(talk=visit.talk.for_others()))


@routes.get("/embed/{slug}", entry=_entry)
def embedded_page(visit: Visit) -> str:
    """One figure with its controls, for an iframe."""
    return visit.page("embed.html", slide=_entry(visit).slide, frame=embedded_parts(visit))


@routes.get("/slides", "/slides/")
def to_the_talk(visit: Visit) -> Reply:
    """Leads to the first slide."""
    root = "../" if visit.path.endswith("/") else "./"
    where = f"{root}?{urlencode(visit.query)}".removesuffix("?")
    return Reply(b"", status=307, headers={"Location": where})


@routes.get("/pictures/{slug}")
def picture(visit: Visit) -> Reply:
    """One that a lecturer's own slide shows. It is found by its contents, never by a path."""
    for lecture in (visit.talk.lecture, *visit.talk.offered):
        if found := lecture.pictures.get(visit.slug):
            return Reply(found.content, found.media_type)
    raise UnknownNameError(phrase("No slide shows that picture."))


@routes.get("/presenter", "/presenter/{slug}", entry=_entry)
def speaker_view(visit: Visit) -> str:
    """A slide with its notes, the next slide and a timer."""
    if visit.talk.role == "student":
        raise ForbiddenError
    return visit.page("presenter.html", slide=_entry(visit).slide, frame=_frame(visit))


@routes.get("/parts/inspector", is_slow=True)
def inspector_part(visit: Visit) -> str | Reply:
    """Where a number came from. With `brief=1`, only its value."""
    from .explaining import explain
    from .inspector import Listing

    view, found = explain(visit.talk, visit.query)
    if visit.query.get("brief") == "1":
        value = summary(found.cells.values) if isinstance(found, Listing) else exact(found.value)
        language = visit.talk.language
        return Reply(as_a_tip(language.said(value), language).encode(), TEXT)
    return visit.talk.templates.render(f"inspector/{found.template}.html", found=found, view=view)


@routes.get("/read", is_slow=True)
def article(visit: Visit) -> str:
    """The talk as an article, with questions."""
    from ..exercises import EXERCISES  # which no slide needs

    talk, query = visit.talk, visit.query
    chapters, bar = documents.chapters(talk, query), documents.bar(talk, query)
    exercises = EXERCISES.values()
    return visit.page("read/page.html", chapters=chapters, for_the_bar=bar, exercises=exercises)


@routes.get("/parts/read/{slug}", entry=_entry)
def article_part(visit: Visit) -> Frame:
    """One section of the article."""
    return documents.section(visit.talk, _entry(visit), visit.query)


@routes.get("/parts/questions/{slug}", is_slow=True)
def questions_part(visit: Visit) -> Frame:
    """A chapter's questions."""
    return documents.questions(visit.talk, visit.slug, visit.query)


@routes.get("/code")
def listing(visit: Visit) -> str:
    """All of gpt.py, annotated."""
    frame = documents.listing(visit.talk, visit.query)
    return visit.page("code.html", frame=frame, text=visit.talk.program.text)


@routes.get("/parts/code/listing")
def listing_part(visit: Visit) -> Frame:
    """The listing, without its page."""
    return documents.listing(visit.talk, visit.query)


@routes.get("/code/gpt.py")
def download_program(visit: Visit) -> Reply:
    """The program, as a file."""
    headers = {"Content-Disposition": 'attachment; filename="gpt.py"'}
    program = visit.talk.program_named(visit.query.get("program"))
    return Reply(program.text.encode(), TEXT, headers=headers)


@routes.get("/exercises", "/exercises/{slug}", is_slow=True)
def exercises_page(visit: Visit) -> str:
    """Every exercise, or one. Only an exported site can check them on the page."""
    from ..exercises import EXERCISES, exercise_named

    chosen, exercises = exercise_named(visit.slug) if visit.slug else None, [*EXERCISES.values()]
    return visit.page(
        "exercises/page.html", exercises=exercises, chosen=chosen, line_html=line_html
    )


@routes.get("/print", "/handout", is_slow=True)
def handout(visit: Visit) -> str:
    """Every slide, a page each. A model that recites its list must be named in `allow`."""
    talk, query = visit.talk, visit.query
    allowed = query.get("allow", "").split("/")  # no model's name has a slash
    # A student has no model but those that the lecturer has let them have.
    for model in documents.models_on_paper(talk, query) if talk.role != "student" else ():
        if model not in allowed and (reason := reason_not_to_export(talk.library, model)):
            consent = {**query, "allow": "/".join(filter(None, [*allowed, model]))}
            return visit.page("recital.html", reason=reason, query=urlencode(consent))
    sheets = documents.sheets(talk, query)
    page = visit.page("print.html", sheets=sheets, with_notes=visit.path == "/handout")
    return documents.linked_within(page, talk.lecture)
