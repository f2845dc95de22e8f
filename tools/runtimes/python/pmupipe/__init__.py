# SPDX-License-Identifier: MIT
"""Spans for "pmupipe record": named stretches of work, which get their time and their counts.

    with pmupipe.span("decode"):
        pmupipe.add("tokens", 1)

    @pmupipe.span("load")
    def load(): ...
"""
from ._native import Span, add, span

__all__ = ["Span", "add", "span"]
