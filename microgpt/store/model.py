"""A trained model: its weights, and the story of the run that made them."""

from dataclasses import dataclass, field, replace

from ..arrays.network import Network
from ..arrays.parameters import Array, Parameters
from ..errors import InputError
from ..phrases import phrase
from ..recipes import Hyperparameters, Recipe
from .caches import MEGABYTE, cached_property, per_model

Weights = dict[str, Array]


class ProgramNeededError(InputError):
    """The model was opened without the edited program that trained it."""


def storable(file_name: str) -> str:
    """A file's name need not be Unicode, and what a model records must be."""
    return file_name.encode(errors="replace").decode()


@dataclass(frozen=True)
class ListInfo:
    """Which list a model learned from. The names themselves are never stored in a model."""

    name: str
    sha256: str
    count: int


@dataclass(frozen=True)
class ProgramInfo:
    """Which edited program trained a model. Its code is never stored in a model."""

    name: str  # of a file, or of an edit that ships
    fingerprint: str


@dataclass(frozen=True)
class Ancestor:
    """An earlier run, whose last weights a later one started from."""

    name: str
    steps: int
    trained_on: ListInfo
    held_names_out: bool


@dataclass(frozen=True)
class Snapshot:
    step: int
    weights: Weights
    held_out_loss: float | None
    unedited_loss: float | None = None  # held-out, of gpt.py trained beside an edited program


@dataclass(frozen=True, eq=False)
class Model:
    """Compared by identity, so that caches can use it as a key."""

    recipe: Recipe
    uchars: list[str]
    trained_on: ListInfo
    losses: Array = field(repr=False)  # one a step
    snapshots: list[Snapshot] = field(repr=False)  # from step 0 to the present weights
    ancestors: tuple[Ancestor, ...] = ()  # the earliest first
    trained_with: ProgramInfo | None = None  # `None` for gpt.py as it ships

    @property
    def started_from(self) -> Ancestor | None:
        """Whose weights it had at step 0. `None` if they were random."""
        return self.ancestors[-1] if self.ancestors else None

    @property
    def learned_from(self) -> tuple[ListInfo, ...]:
        """Every list that has shaped the weights, its own last."""
        return (*(ancestor.trained_on for ancestor in self.ancestors), self.trained_on)

    @property
    def config(self) -> Hyperparameters:
        return self.recipe.config

    @property
    def weights(self) -> Weights:
        return self.snapshots[-1].weights

    @property
    def step(self) -> int:
        return self.snapshots[-1].step

    @property
    def was_stopped(self) -> bool:
        """Its config keeps the steps that were planned, since they set the learning rates."""
        return len(self.losses) < self.config.num_steps

    @property
    def held_out_loss(self) -> float | None:
        """`None` unless its list has held-out names, which neither it nor an ancestor has seen."""
        return self.snapshots[-1].held_out_loss

    @property
    def bos(self) -> int:
        return len(self.uchars)

    @property
    def vocab_size(self) -> int:
        return len(self.uchars) + (not self.recipe.is_gpt2)

    @property
    def max_letters(self) -> int:
        """BOS takes the first position."""
        return self.config.block_size - 1

    @cached_property
    def parameter_count(self) -> int:
        return sum(matrix.size for matrix in self.weights.values())

    @cached_property
    def ids(self) -> dict[str, int]:
        return {letter: token_id for token_id, letter in enumerate(self.uchars)}

    @property
    def has_record(self) -> bool:
        """Whether its losses are those of the program that now runs it."""
        return True

    def most_names(self, wanted: int) -> int:
        """How many to measure it on. An edited program is slower, and so gets fewer."""
        return wanted

    def require_gpt_py(self) -> None:
        """Weights that another program trained would give gpt.py numbers that mean nothing."""
        if self.trained_with:
            raise ProgramNeededError(
                phrase(
                    "This model was trained by an edited program, %(name)s (%(hash)s), and a model "
                    "holds no code. Give that file too, with --program, or choose another model.",
                    name=self.trained_with.name,
                    hash=self.trained_with.fingerprint[:8],
                )
            )

    def network(self, *, only_reads: bool = False) -> Network:
        """The NumPy model. Unless it `only_reads` them, it has its own copy of the weights."""
        self.require_gpt_py()
        if only_reads:
            return Network(self.config, self.shared_parameters)
        return Network(self.config, Parameters.copy_of(self.weights))

    @property
    @per_model(64, 40 * MEGABYTE, lambda _, parameters: parameters.data.nbytes)
    def shared_parameters(self) -> Parameters:
        """For networks that only run forward, and so need no copy of their own."""
        return Parameters.copy_of(self.weights)

    @cached_property
    def history(self) -> dict[int, "Model"]:
        """The model as it stood at each snapshot."""
        earlier = {
            snapshot.step: replace(self, snapshots=self.snapshots[: i + 1])
            for i, snapshot in enumerate(self.snapshots[:-1])
        }
        return earlier | {self.step: self}

    def with_weights(self, changed: Weights) -> "Model":
        """A copy with some matrices replaced: how a part is switched off or a weight edited."""
        edited = Snapshot(self.step, self.weights | changed, None)
        return replace(self, snapshots=[*self.snapshots[:-1], edited])
