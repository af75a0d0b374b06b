"""The talk in a browser: command line, routes, deck and figures."""

__all__ = ["figure"]

TYPE_CHECKING = False  # as in `microgpt`
if TYPE_CHECKING:
    from .notebook import figure
else:

    def __getattr__(name):
        """On first use, so that a command imports only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .notebook import figure

        return figure

    def __dir__():
        return [*globals(), *__all__]
