"""Caches that are bounded in bytes too, since one model can be 500 times the size of another."""

import math
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Any, Generic, TypeVar, cast
from weakref import ref

MEGABYTE = 1_000_000
FLOAT_BYTES = 32  # a Python float, and its place in a list

Kept = TypeVar("Kept")
Function = TypeVar("Function", bound=Callable[..., Any])


class SizedCache(Generic[Kept]):
    """Forgets what was used longest ago, but never its only entry."""

    def __init__(self, most_entries: int, most_bytes: float = math.inf) -> None:
        self._most_entries, self._most_bytes = most_entries, most_bytes
        self._entries: OrderedDict[Hashable, tuple[Kept, int]] = OrderedDict()
        self._bytes = 0
        self._lock = Lock()

    def get(self, key: Hashable) -> Kept | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Hashable, value: Kept, size: int = 0) -> None:
        with self._lock:
            entries = self._entries
            if key in entries:
                self._bytes -= entries.pop(key)[1]
            entries[key] = value, size
            self._bytes += size
            while len(entries) > 1 and (
                len(entries) > self._most_entries or self._bytes > self._most_bytes
            ):
                self._bytes -= entries.popitem(last=False)[1][1]


class cached_property(Generic[Kept]):  # noqa: N801
    """Python 3.11's has one lock for all instances, so a slow model would hold up the others."""

    def __init__(self, compute: Callable[[Any], Kept]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Kept:
        if instance is None:
            return cast(Kept, self)
        kept: Kept = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return kept


def per_model(
    most_entries: int,
    most_bytes: float = math.inf,
    size: Callable[[Any, Any], int] = lambda model, result: 0,
) -> Callable[[Function], Function]:
    """`lru_cache` for a function whose first argument is a model, which it does not keep alive."""

    def decorate(function: Function) -> Function:
        cache: SizedCache[Any] = SizedCache(most_entries, most_bytes)

        @wraps(function)
        def cached(model: Any, *arguments: Hashable, **named: Hashable) -> Any:
            key = (ref(model), arguments, *named.items())
            if (result := cache.get(key)) is None:
                result = function(model, *arguments, **named)
                cache.put(key, result, size(model, result))
            return result

        return cast(Function, cached)

    return decorate
