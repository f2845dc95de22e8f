# SPDX-License-Identifier: MIT
"""Spans in asyncio, which nest by task and not by thread.

A task's spans are on its thread's stack, and are counted, until the task first waits. Then they
are suspended, so that they get nothing of other tasks.
"""
from __future__ import annotations

import asyncio
import contextvars
import dataclasses
import threading

from . import _native


@dataclasses.dataclass(eq=False)
class Run:
    span: _native.Span
    task: int                   # its id, which does not keep it alive
    parent: Run | None
    adoption: int               # of its parent, if that was not on the stack
    token: int = 0
    handle: int = 0


class Thread(threading.local):
    def __init__(self) -> None:
        self.stack: list[Run] = []
        self.watched_loop = 0   # the id of the one that is about to call on_turn()


innermost: contextvars.ContextVar[Run | None] = contextvars.ContextVar("pmupipe", default=None)
thread = Thread()


def suspend_all() -> None:
    if thread.stack:
        _native._suspend(thread.stack[0].adoption or thread.stack[0].token)
        thread.stack.clear()


def on_turn() -> None:
    """It was queued before the task that has the stack could be, so that task is waiting."""
    thread.watched_loop = 0
    suspend_all()


def take_thread() -> int:
    """Returns the id of the running task."""
    task = id(asyncio.current_task())
    if thread.stack and thread.stack[-1].task != task:
        suspend_all()
    return task


def return_to(run: Run | None) -> int:
    """Makes it the thread's innermost span. Returns what to end afterwards."""
    if run is None or (thread.stack and thread.stack[-1] is run):
        return 0
    return _native._adopt(run.handle)


def enter(span: _native.Span) -> None:
    task, parent = take_thread(), innermost.get()
    loop = asyncio.get_running_loop()
    if thread.watched_loop != id(loop):
        thread.watched_loop = id(loop)
        loop.call_soon(on_turn)
    run = Run(span, task, parent, return_to(parent))
    thread.stack.append(run)
    innermost.set(run)
    run.token = span._begin()
    run.handle = _native._current()


def leave(span: _native.Span) -> bool:
    """False if the task has no run of it, since that began before anybody listened."""
    task, run = take_thread(), innermost.get()
    inner = None
    while run and (run.span is not span or run.task != task):
        inner, run = run, run.parent
    if run is None:
        return False
    if thread.stack and thread.stack[-1] is run:
        thread.stack.pop()
    else:
        suspend_all()
    _native._end(run.token)
    _native._end(run.adoption)
    if inner:
        inner.parent = run.parent
    else:
        innermost.set(run.parent)
    return True


def add(arguments: tuple[str, int]) -> None:
    take_thread()
    adoption = return_to(innermost.get())
    try:
        _native._add_here(*arguments)
    finally:
        _native._end(adoption)
