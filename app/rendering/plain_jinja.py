"""Jinja without the features that no slide uses, and that cost a quarter of a keystroke."""

import operator
from collections.abc import Mapping, MutableMapping
from typing import Any

from jinja2 import Environment, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context

from .escaping import as_markup, escaped


class _PlainContext(Context):
    # Jinja's own asks every function whether it wants the context.
    call: Any = staticmethod(operator.call)


class _PlainCompiler(CodeGenerator):
    def write_commons(self) -> None:
        super().write_commons()
        self.writeline("escape, Markup = environment.escaped, environment.as_markup")

    def signature(
        self,
        node: nodes.Call | nodes.Filter | nodes.Test,
        frame: Frame,
        extra_kwargs: Mapping[str, Any] | None = None,
    ) -> None:
        """Leaves out a loop's variables, which only a function that wants the context needs."""
        has_caller = extra_kwargs and "caller" in extra_kwargs
        super().signature(node, frame, {"caller": "caller"} if has_caller else None)


class PlainEnvironment(Environment):
    context_class = _PlainContext
    code_generator_class = _PlainCompiler
    escaped, as_markup = staticmethod(escaped), staticmethod(as_markup)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Jinja's own gives each template a `ChainMap`, which every render copies key by key."""
        return super().make_globals(d) if d else self.globals
