"""Jinja without two features that no slide uses, and that cost a sixth of a keystroke."""

from collections.abc import Callable, MutableMapping
from typing import Any

from jinja2 import Environment
from jinja2.runtime import Context


class _PlainContext(Context):
    def call(
        self,
        function: Callable[..., Any],
        /,
        *arguments: Any,
        _loop_vars: object = None,
        _block_vars: object = None,
        **keywords: Any,
    ) -> Any:
        """Jinja's own asks every function whether it wants the context."""
        return function(*arguments, **keywords)


class PlainEnvironment(Environment):
    context_class = _PlainContext

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Jinja's own gives each template a `ChainMap`, which every render copies key by key."""
        return super().make_globals(d) if d else self.globals
