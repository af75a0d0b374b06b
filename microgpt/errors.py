"""The one kind of error that is the user's to fix."""


class InputError(ValueError):
    """A problem with something the user gave us. Its message is fit to show them."""

    def __str__(self) -> str:
        """The message as it was given, so that a page can translate a `Phrase`."""
        message: str = self.args[0]
        return message

    @property
    def details(self) -> dict[str, object]:
        """What a program needs in order to offer a way on, such as the columns to choose from."""
        return {}
