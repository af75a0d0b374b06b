"""A state, resolved against a model: where every figure gets its numbers."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode

from microgpt.analysis.ablation import altered
from microgpt.analysis.detectors import DetectorSurvey, survey_detectors
from microgpt.analysis.examples import Examples, example_word
from microgpt.analysis.heads import HeadSurvey, survey_heads
from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.sampling.prefix import clean
from microgpt.sampling.sampler import Sampler
from microgpt.sampling.trimming import likeliest_first
from microgpt.store.caches import cached_property
from microgpt.store.model import Model
from microgpt.tracing.faults import NotAvailableError, UntrainedError
from microgpt.tracing.program import Program
from microgpt.tracing.sites import address, label_in
from microgpt.tracing.trace import Step, read, step_after, tokens_of
from microgpt.unedited import GPT

from ..languages.language import ENGLISH, Language
from ..store.library import Library
from .escaping import in_a_query
from .formats import isolated
from .state import Alterations, Question, SlideControls, State, Trimming
from .vec import Vec
from .workings import Workings

if TYPE_CHECKING:
    from microgpt.edited.comparison import Comparison

OPENING_POSITION = 3
LONGEST_STEP_NAME = 7  # letters that a figure has room for
MOST_LETTERS_OFFERED = 27
MOST_POSITIONS_DRAWN = 16
TEMPERED = ("scaled", "probs", "trimmed")
NO_CONTROLS, UNALTERED, UNTRIMMED = SlideControls(), Alterations(), Trimming()


class _AlteredControls(SlideControls, Alterations, frozen=True):
    pass


class Token(NamedTuple):
    position: int
    id: int
    label: str


@dataclass
class Usage:
    """What a slide has taken from an edited program."""

    names: set[str] = field(default_factory=set)  # of the variables and matrices that it read
    lines: set[int] = field(default_factory=set)  # of the original, that it lit
    has_given_way: bool = False  # its words would have been untrue


def model_for(library: Library, question: Question, alterations: Alterations) -> Model:
    model = library.get(question.model)
    if question.step is not None:
        steps = [step for step in model.history if step <= question.step]
        model = model.history[max(steps, default=model.step)]
    return altered(model, alterations.parts_off, alterations.weight_edits)


class View:
    def __init__(
        self,
        library: Library,
        program: Program,
        state: State,
        controls: SlideControls = NO_CONTROLS,
        *,
        on_paper: bool = False,
        slug: str = "",
        own_program: str = "",
        file_name: str = "gpt.py",
        language: Language = ENGLISH,
    ) -> None:
        self.language = language  # a slide may choose its example to suit the reader
        self.library = library = library.running(program)
        self.state, self.controls = state, controls
        self._given_program, self.usage = program, Usage()
        self.own_program = own_program  # the name of an edited file that the command line gave
        self.program_name = state.program or own_program
        self.file_name = file_name  # of the program, for the code pane
        self.on_paper = on_paper  # so show what a click would uncover
        self.stage = controls.stage
        self.alterations = controls if isinstance(controls, Alterations) else UNALTERED
        self.trimming = controls if isinstance(controls, Trimming) else UNTRIMMED
        self.model_name = state.model or library.default
        self.work = Workings(slug, self.model_name, state, controls, language)
        self.trained = library.get(state.model)
        self.model = model_for(library, state, self.alterations)
        self.config = self.model.config
        self.program = program.for_config(self.config)  # the text that runs, and is shown
        self.head_dim = self.config.n_embd // self.config.n_head
        self.temperature = state.temperature
        self.sampler = Sampler(state.temperature, state.seed)
        self.trimming_sampler = replace(
            self.sampler, top_k=self.trimming.top_k, top_p=self.trimming.top_p
        )
        self.layer = min(state.layer, self.config.n_layer - 1)

        self.typed = example_word(self.trained) if state.prefix is None else state.prefix
        self.prefix, self.extra, self.problem = clean(self.model, self.typed)
        usual = OPENING_POSITION if state.prefix is None else len(self.prefix)
        self.position = min(usual if state.position is None else state.position, len(self.prefix))
        self.context = self.prefix[: self.position]  # the letters that the model has read

    def with_state(self, **changes: Any) -> "View":
        return self._with(self.state.model_copy(update=changes), self.controls)

    def altered(self, **changes: str) -> "View":
        """With other parts `off`, or other `edits`."""
        kept = {"off": self.alterations.off, "edits": self.alterations.edits}
        return self._with(self.state, _AlteredControls.parse(kept | changes))

    @property
    def whole(self) -> "View":
        """With its sequence played to the end."""
        return self._with(self.state, self.controls.model_copy(update={"stage": None}))

    def _with(self, state: State, controls: SlideControls) -> "View":
        view = View(
            self.library,
            self._given_program,
            state,
            controls,
            on_paper=self.on_paper,
            language=self.language,
        )
        view.work = self.work  # it is the same slide that will draw them again
        view.usage, view.own_program = self.usage, self.own_program
        view.program_name, view.file_name = self.program_name, self.file_name
        return view

    def unnoted(self) -> "View":
        """For what is read beside the figure, and so says nothing of what the slide is about."""
        view = copy(self)
        view.usage = Usage()
        return view

    def has_changed(self, *excerpts: str) -> bool:
        """Whether an edit has changed these lines of gpt.py, for a figure that `follows` them."""
        if not self.program.is_edited:
            return False
        return bool(self.comparison.changing(self.comparison.lines_named(excerpts)))

    def function_in(self, excerpt: str, usual: str) -> str:
        """What such a figure should call the step: `f`, unless one new function has taken over."""
        if not self.has_changed(excerpt):
            return usual
        if self.comparison.gains_a_matrix(excerpt):  # which the figure would leave out
            raise NotAvailableError(phrase("This figure is not available for this program."))
        called = self.comparison.called_in(excerpt)
        is_named = len(called) == 1 and called != [usual] and len(called[0]) <= LONGEST_STEP_NAME
        return called[0] if is_named else "f"

    @property
    def comparison(self) -> "Comparison":
        """Of an edited program with the original."""
        from microgpt.edited.comparison import comparison_of

        return comparison_of(self.program)

    @property
    def rival(self) -> str:
        """The model to compare this one with: itself, if the program cannot run the usual one."""
        name = "gist" if self.model_name == "talk" else "talk"
        if self.program.is_edited:
            try:
                self._given_program.on(self.library.get(name))
            except UntrainedError:
                return self.model_name
        return name

    @property
    def steps_taken(self) -> int:
        """In all the runs that made these weights. At 0 they are still random."""
        return self.model.step + sum(ancestor.steps for ancestor in self.model.ancestors)

    def can_read(self, word: str) -> bool:
        return clean(self.model, word).letters == word

    @property
    def readable(self) -> GPT:
        """The program's own object, on this model's weights."""
        return self.program.on(self.model)

    @cached_property
    def step(self) -> Step:
        return self.step_after(self.context)

    def step_after(self, letters: str) -> Step:
        return step_after(self.program, self.model, tokens_of(self.model, letters))

    @cached_property
    def head(self) -> int:
        """Unless one is chosen, the head that takes most from an earlier letter of the usual word.

        That is judged once training has ended, so neither typing nor the step changes the head.
        """
        if self.state.head is not None:
            return min(self.state.head, self.config.n_head - 1)
        tokens = tokens_of(self.trained, example_word(self.trained)[:OPENING_POSITION])
        trained, program = self.trained, self.program
        if program.is_edited and not trained.trained_with:  # so that no edit changes it either
            program = program.original
        try:
            recorded = step_after(program, trained, tokens).recorded
        except InputError:
            return 0
        shares = [address("attn_weights", self.layer, h) for h in range(self.config.n_head)]
        peaks = [max(recorded.get(at, [])[1:-1], default=0) for at in shares]
        return peaks.index(max(peaks))

    @property
    def likely_letters(self) -> str:
        model = self.model
        if self.program.is_edited or model.trained_with:  # nothing is fetched ahead for these
            return ""
        # Where the slide has not traced the prefix, its last letter is guide enough.
        after = self.prefix if "step" in vars(self) else self.prefix[-1:]
        ids = likeliest_first(self.read("logits", after=after))[:MOST_LETTERS_OFFERED]
        return "".join([model.uchars[i] for i in ids if i != model.bos])

    @property
    def examples(self) -> Examples:
        return self.library.examples(self.trained)

    @property
    def head_survey(self) -> HeadSurvey:
        return survey_heads(self.model, self.examples)

    @property
    def detector_survey(self) -> DetectorSurvey:
        return survey_detectors(self.model, self.examples)

    def label(self, token_id: int) -> str:
        if token_id == self.model.bos:
            return "BOS"
        return isolated(self.model.uchars[token_id].replace(" ", "␣"))

    def tokens_in(self, text: str) -> list[Token]:
        return [Token(at, t, self.label(t)) for at, t in enumerate(tokens_of(self.model, text))]

    @cached_property
    def tokens(self) -> list[Token]:
        """The positions that a figure has room for, ending with the present one."""
        return self.tokens_in(self.context)[-MOST_POSITIONS_DRAWN:]

    @property
    def token(self) -> Token:
        return self.tokens[-1]

    def address(self, label: str, layer: int | None = None, head: int | None = None) -> str:
        """Adds as much of the layer and the head as this variable needs."""
        site = self.program.gpt_sites.get(label)
        depth = site.depth if site else 0
        indices = [self.layer if layer is None else layer][:depth]
        if depth == 2:
            indices.append(self.head if head is None else head)
        return address(label, *indices)

    def read(self, at: str, after: str | None = None, temperature: float | None = None) -> Any:
        step = self.step if after is None else self.step_after(after)
        sampler = self.trimming_sampler if temperature is None else Sampler(temperature)
        if self.program.is_edited:
            self.usage.names.add(label_in(at) if "@" not in at else at)
        return read(self.program, self.model, step, at, sampler)

    def vec(
        self,
        label: str,
        *,
        layer: int | None = None,
        head: int | None = None,
        after: str | None = None,
        temperature: float | None = None,
    ) -> Vec:
        """A variable's value now, or `after` some other letters."""
        at = self.address(label, layer, head)
        return Vec(self.read(at, after, temperature), at, 0, self.query(at, after, temperature))

    def query(self, at: str, after: str | None = None, temperature: float | None = None) -> str:
        """What the inspector needs to `read` the same, whatever the state of the page.

        A slide may draw from a view of its own making, so nothing can be left to the URL.
        """
        if at in self.model.weights:
            return self._model_query
        query = f"{self._model_query}&after={in_a_query(self.context if after is None else after)}"
        if at.startswith(TEMPERED):
            query += f"&temperature={self.temperature if temperature is None else temperature}"
        if at.startswith("trimmed") and temperature is None:
            query += f"&top_k={self.trimming.top_k}&top_p={self.trimming.top_p}"
        return query

    @cached_property
    def _model_query(self) -> str:
        fields = self.state.model_dump(include={"step", "program"}, exclude_defaults=True)
        fields |= self.alterations.model_dump(include={"off", "edits"}, exclude_defaults=True)
        return urlencode({"model": self.model_name} | fields, safe=":,")

    def row(self, label: str, index: int) -> Vec:
        """One row of a matrix, or of a list of vectors such as `k_h`."""
        at = self.address(label)
        values = self.read(at)[index]
        return Vec(values, at, index * len(values), self.query(at), is_part=True)

    def cached(self, label: str, count: int | None = None) -> list[Vec]:
        """`k` or `v` of the first few positions that a figure has room for."""
        return [self.vec(label, after=self.context[: t.position]) for t in self.tokens[:count]]

    def matrix_name(self, short_name: str) -> str:
        return short_name if short_name in self.model.weights else f"layer{self.layer}.{short_name}"

    @property
    def x_before_layer(self) -> Vec:
        looped = (site.line for site in self.program.gpt_sites.values() if site.depth)
        return self.vec(self.step.x_before(self.program.x_sites, next(looped, 0), self.layer))

    @property
    def x_final(self) -> Vec:
        return self.vec(self.step.x_before(self.program.x_sites))

    def prediction_from(self, x: Vec) -> Vec:
        """The probabilities, if `lm_head` read this vector."""
        return self.vec(f"probs@{x.address}", temperature=1)

    def phase(self, stage: int) -> str:
        """A class for the part of a figure that appears at this stage of its sequence."""
        if self.stage is None or self.stage > stage:
            return ""
        return "ahead" if self.stage < stage else "arriving"

    def has_reached(self, stage: int) -> bool:
        return self.stage is None or self.stage >= stage

    def at_stage(self, *stages: int) -> bool:
        return self.stage is None or self.stage in stages
