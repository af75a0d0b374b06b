"""Markdown as the words of a slide. Raw HTML stays text."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup, escape
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import is_token_subtype
from pygments.util import ClassNotFound

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.tracing.source import STYLES

from ..rendering.catalogue import Slide
from ..rendering.lecture import Picture, Words
from . import fitting
from .faults import Fault, LectureError, suggestion
from .folder import MOST_TEXT_BYTES, Folder

PARTS = ("notes", "takeaway")
WEB_LINKS = ("http://", "https://", "mailto:")
SVG = "image/svg+xml"
PICTURE_TYPES = {
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif")},
    ".jpg": "image/jpeg",
    ".svg": SVG,
}
MOST_PICTURE_BYTES, MOST_SVG_BYTES = 10_000_000, 1_000_000
MOST_PICTURES = 12  # on one slide
MOST_PIECES = 5000  # words between marks, links, formulas and cells. A full stage has some hundreds
# More than fit the stage. Some lexers take minutes over a long block.
MOST_HIGHLIGHTED = 2000


class Document:
    def __init__(self, folder: Folder, path: Path, text: str, slugs: Mapping[str, str]) -> None:
        """`slugs` has each name by which a link may lead to a slide."""
        self._folder, self._path, self._slugs = folder, path, slugs
        self._faults: list[Fault] = []
        self._picture_count = 0
        tokens, line = _parser().parse(text), 1
        if _is_too_much(tokens):
            raise InputError(phrase("%(path)s is far too much for one slide. Split it.", path=path))
        for block in tokens:
            line = block.map[0] + 1 if block.map else line
            for token in [block, *(block.children or [])]:
                self._prepare(token, line)
                line += token.type in ("softbreak", "hardbreak")
        if self._faults:
            raise LectureError(self._faults)
        self._pictures = _take_pictures(tokens)
        self._blocks = [block for block in SyntaxTreeNode(tokens).children if not _is_blank(block)]

    def take_title(self) -> str:
        if not self._blocks or self._blocks[0].type != "heading":
            return ""
        return "".join(node.content for node in _leaves(self._blocks.pop(0)))

    def words(self, figure: Slide | None) -> Words:
        notes, takeaway = (
            [child for b in self._blocks if b.type == f"container_{part}" for child in b.children]
            for part in PARTS
        )
        body = [block for block in self._blocks if not block.type.startswith("container_")]
        pictures = self._pictures
        if (body or pictures) and figure and figure.facts.layout != "split":
            message = phrase(
                "“%(slug)s” fills the stage. Put this under ::: takeaway or ::: notes.",
                slug=figure.slug,
            )
            fault = self._fault(body[0], message) if body else Fault(self._path, None, message)
            raise LectureError([fault])
        room = fitting.BESIDE_PICTURES if pictures else fitting.WHOLE_STAGE
        if figure:
            room = fitting.BESIDE_A_FIGURE
            room = room._replace(height=room.height // 2) if pictures else room
        is_split = figure and figure.facts.layout == "split"
        self._fit(takeaway, fitting.TAKEAWAY_BESIDE if is_split else fitting.TAKEAWAY_BELOW)
        return Words(
            body=_html(body),
            pictures=Markup(_parser().renderer.render(pictures, _parser().options, {})),
            takeaway=Markup(" ").join(_html([n]) for n in _inlines(takeaway)),
            notes=_html(notes),
            size=self._fit(body, room),
            figure=figure,
        )

    def _fit(self, blocks: Sequence[SyntaxTreeNode], room: fitting.Room) -> int:
        if size := fitting.size_that_fits(blocks, room):
            return size
        first = next(
            block
            for count, block in enumerate(blocks, 1)
            if not fitting.size_that_fits(blocks[:count], room)
        )
        message = phrase(
            "This will not fit the stage, even in the smallest type. Shorten it, or split it."
        )
        self._folder.remarks.append(self._fault(first, message))
        return room.sizes[-1]

    def _fault(self, block: SyntaxTreeNode, message: str) -> Fault:
        return Fault(self._path, block.map[0] + 1 if block.map else None, message)

    def _prepare(self, token: Token, line: int) -> None:
        try:
            if token.type.startswith("math_"):
                from .formulas import typeset

                is_block = token.type != "math_inline"
                token.meta["formula"] = typeset(token.content, is_block=is_block)
            elif token.type == "image":
                token.attrs["src"] = self._picture(unquote(str(token.attrs["src"])))
            elif token.type == "link_open":
                token.attrs |= self._link(str(token.attrs["href"]))
            elif token.type == "text" and token.content.startswith(":::"):
                raise InputError(phrase("A slide’s parts are “::: notes” and “::: takeaway”."))
            elif token.type.startswith("container_") and token.level:
                raise InputError(
                    phrase("End the part or the list before this one. A part ends at :::")
                )
            elif token.type in ("heading_open", "heading_close"):
                token.tag = "h4"  # under the slide's own, on every page
            elif alignment := token.attrs.pop("style", None):  # our pages allow no inline style
                token.attrs["data-align"] = str(alignment).removeprefix("text-align:")
        except InputError as error:
            self._faults.append(Fault(self._path, line, str(error)))

    def _link(self, href: str) -> dict[str, str]:
        if href.lower().startswith(WEB_LINKS):
            return {"target": "_blank", "rel": "noopener noreferrer"}
        name = unquote(href).removeprefix("#").removeprefix("./")
        if slug := self._slugs.get(name):
            return {"href": f"slides/{slug}", "data-slide": slug}
        hint = suggestion(
            name, self._slugs, phrase("A link leads to a slide, or starts with https://.")
        )
        raise InputError(
            phrase("There is no slide called “%(name)s”. %(hint)s", name=name, hint=hint)
        )

    def _picture(self, name: str) -> str:
        if name.lower().startswith((*WEB_LINKS, "//", "data:")):
            raise InputError(
                phrase("A picture must be a file in the lecture’s folder. Save it there.")
            )
        self._picture_count += 1
        if self._picture_count > MOST_PICTURES:
            raise InputError(phrase("A slide may have %(most)s pictures.", most=MOST_PICTURES))
        suffix = Path(name).suffix.lower()
        if not (media_type := PICTURE_TYPES.get(suffix)):
            raise InputError(
                phrase(
                    "“%(name)s” is not a picture: use %(choices)s.",
                    name=name,
                    choices=", ".join(PICTURE_TYPES),
                )
            )
        most = MOST_SVG_BYTES if media_type == SVG else MOST_PICTURE_BYTES
        picture = Picture(self._folder.read(self._path.parent / name, most), media_type)
        if media_type == SVG:  # at an address of its own it would be a page, which can hold scripts
            return picture.data_url
        key = hashlib.sha256(picture.content).hexdigest()[:24] + suffix
        self._folder.pictures[key] = picture
        return f"pictures/{key}"


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """`Document` refuses more than the library would, and says why."""
        return True


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "highlight": _highlighted})
    parser.enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,  # so "$5 or $6" is money
        allow_digits=False,
        double_inline=True,
    )
    for part in PARTS:
        parser.use(container_plugin, part)
    for kind in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(kind, _formula)
    return parser


def _is_too_much(tokens: Sequence[Token]) -> bool:
    """A short file can mean a huge slide: a table fills its rows up, and links share an address."""
    pieces = [piece for block in tokens for piece in (block, *(block.children or []))]
    linked = sum(len(str(value)) for piece in pieces for value in piece.attrs.values())
    return len(pieces) > MOST_PIECES or linked > MOST_TEXT_BYTES


def _formula(renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return str(tokens[index].meta["formula"].mathml)


def _highlighted(code: str, language: str, _: str) -> str:
    try:
        lexer = get_lexer_by_name(language if len(code) <= MOST_HIGHLIGHTED else "text")
    except ClassNotFound:
        lexer = TextLexer()
    pieces = []
    for kind, text in lexer.get_tokens(code):
        style = next((s for parent, s in STYLES.items() if is_token_subtype(kind, parent)), None)
        pieces.append(f'<span class="{style}">{escape(text)}</span>' if style else escape(text))
    return f'<pre class="line">{"".join(pieces)}</pre>'


def _html(nodes: Sequence[SyntaxTreeNode]) -> Markup:
    parser, tokens = _parser(), [token for node in nodes for token in node.to_tokens()]
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _inlines(blocks: Sequence[SyntaxTreeNode]) -> list[SyntaxTreeNode]:
    return [n for block in blocks for n in block.walk() if n.type in ("inline", "math_block")]


def _take_pictures(tokens: list[Token]) -> list[Token]:
    """Takes them out of the body, each with the link around it, to be set beside the words."""
    taken, depth = [], 0
    for block in tokens:
        depth += block.nesting if block.type.startswith("container_") else 0
        inline = block.children or []
        while not depth and "image" in (kinds := [token.type for token in inline]):
            at = kinds.index("image")
            is_linked = at > 0 and kinds[at - 1 : at + 2] == ["link_open", "image", "link_close"]
            picture = slice(at - is_linked, at + 1 + is_linked)
            taken += inline[picture]
            del inline[picture]
    return taken


def _is_blank(block: SyntaxTreeNode) -> bool:
    return block.type == "paragraph" and not any(n.content.strip() for n in _leaves(block))


def _leaves(block: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    return [n for n in block.walk() if n.token and n.type != "inline"]
