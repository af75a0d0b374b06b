"""The one kind of error that is the user's to fix."""


class InputError(ValueError):
    """A problem with something the user gave us. Its message is fit to show them."""

    @property
    def details(self) -> dict[str, object]:
        """What a program needs in order to offer a way on, such as the columns to choose from."""
        return {}
