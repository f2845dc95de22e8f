# SPDX-License-Identifier: GPL-2.0-only
"""python_spans.py SCENE: programs with spans, one for each function below."""
import asyncio
import contextlib
import sys
import threading

import pmupipe


@pmupipe.span("decorated")
def decorated(depth):
    """Kept."""
    return depth and decorated(depth - 1)


@pmupipe.span
def bare():
    raise KeyError("passes")


def nesting():
    with pmupipe.span("outer"):
        pmupipe.add("tokens", 2)
        decorated(1)
        with contextlib.suppress(KeyError):
            bare()
        with contextlib.ExitStack() as stack:
            stack.enter_context(pmupipe.span("stacked \udcff"))
        pmupipe.add("tokens", 3)
    assert decorated.__doc__ == "Kept."


def threads():
    span, together = pmupipe.span("shared"), threading.Barrier(4)

    def work():
        with span:
            together.wait()
            with pmupipe.span("inner"):
                together.wait()

    all_threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in all_threads:
        thread.start()
    for thread in all_threads:
        thread.join()


@pmupipe.span("request")
async def request(turns):
    with pmupipe.span("parse"):
        sum(range(1000))
    for _ in range(turns):
        await asyncio.sleep(0)
    with pmupipe.span("reply"):
        pmupipe.add("bytes", 10)
    pmupipe.add("rows", 1)


async def unmarked_between():
    async def other():
        sum(range(1000))

    task = asyncio.create_task(other())
    with pmupipe.span("waits"):
        await task


async def serve():
    with pmupipe.span("batch"):
        await asyncio.gather(*(request(turns) for turns in (3, 1, 2)))
    await unmarked_between()


def tasks():
    asyncio.run(serve())


def mistakes():
    def generator():
        yield

    for error, call in ((TypeError, lambda: pmupipe.span(3)),
                        (TypeError, lambda: pmupipe.span("x")(generator)),
                        (ValueError, lambda: pmupipe.add("x" * 21, 1)),
                        (ValueError, lambda: pmupipe.add("x", -1))):
        try:
            call()
        except error as caught:
            print(caught)
        else:
            sys.exit("nothing was raised")


def many_names():
    import gc

    for number in range(50000):
        with pmupipe.span(f"request {number}"):
            pass
    gc.collect()
    assert sum(isinstance(one, pmupipe.Span) for one in gc.get_objects()) < 2000


globals()[sys.argv[1]]()
