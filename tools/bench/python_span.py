# SPDX-License-Identifier: MIT
"""Prints how many nanoseconds a span, or with "lock" a lock, adds to the turn of a loop."""
import sys
import threading
import time

import pmupipe

TURNS = 200000


def without() -> None:
    for _ in range(TURNS):
        pass


def with_spans() -> None:
    for _ in range(TURNS):
        with pmupipe.span("name"):
            pass


def with_lock() -> None:
    lock = threading.Lock()
    for _ in range(TURNS):
        with lock:
            pass


def main() -> None:
    loop = with_lock if sys.argv[1:] == ["lock"] else with_spans
    loop()
    start = time.perf_counter_ns()
    without()
    middle = time.perf_counter_ns()
    loop()
    print((time.perf_counter_ns() - 2 * middle + start) / TURNS)


main()
