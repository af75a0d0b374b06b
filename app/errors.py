"""Refusals that a host tells apart from other bad input."""

from microgpt.errors import InputError
from microgpt.phrases import phrase


class UnknownNameError(InputError):
    """A model, slide, list or variable that does not exist."""


class UnknownModelError(UnknownNameError):
    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name

    @property
    def details(self) -> dict[str, object]:
        return {"unknown_model": self.name}


class ForbiddenError(InputError):
    def __init__(self) -> None:
        super().__init__(phrase("Only the lecturer can do that, on the lecturer's own machine."))


class BusyError(InputError):
    """Something else must end first."""


class TooLargeError(InputError):
    def __init__(self, most_bytes: int) -> None:
        super().__init__(
            phrase(
                "That file is larger than the limit of %(most)s MB.", most=most_bytes // 1_000_000
            )
        )


def status_of(error: InputError) -> int:
    statuses = {ForbiddenError: 403, UnknownNameError: 404, BusyError: 409}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 422)
