# SPDX-License-Identifier: MIT
"""A span around each call of a function."""
import functools
import inspect
from typing import Any, Callable

from . import _native


def decorate(function: Callable[..., Any], given: _native.Span | None = None) -> Callable[..., Any]:
    if not callable(function):
        raise TypeError(f"a span decorates a function, and not {function!r}")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"a call of {function.__qualname__} only makes a generator: "
                        "put 'with pmupipe.span(...)' around the work between its yields")
    span = given or _native.span(str(getattr(function, "__qualname__", function)))

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with span:
            return function(*args, **kwargs)

    @functools.wraps(function)
    async def call_and_await(*args: Any, **kwargs: Any) -> Any:
        with span:
            return await function(*args, **kwargs)

    return call_and_await if inspect.iscoroutinefunction(function) else call
