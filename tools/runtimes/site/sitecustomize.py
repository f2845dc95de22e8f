# SPDX-License-Identifier: MIT
"""Attaches an adapter when Python imports its runtime. "record --operators" puts it on the path."""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Sequence

HERE = os.path.dirname(os.path.abspath(__file__))


def attach(module: ModuleType) -> None:
    import runpy

    runpy.run_path(os.path.join(HERE, "pmupipe_adapters.py"))["attach"](module)


class RuntimeFinder:
    """Finds nothing itself, but sees a runtime's package through to the end of its import."""

    def find_spec(self, name: str, path: Sequence[str] | None = None,
                  target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in ("torch", "onnxruntime"):
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path
                 if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_attach(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:
                attach(module)

        setattr(spec.loader, "exec_module", execute_and_attach)
        return spec


def give_way() -> None:
    """Leaves the path as it would have been, and runs the sitecustomize that this one hides."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


sys.meta_path.insert(0, RuntimeFinder())
give_way()
