# SPDX-License-Identifier: MIT
"""The Python half of the adapters. ONNX Runtime's module is linked statically, and has no C API."""
from __future__ import annotations

import ctypes
import functools
import os
import weakref
from types import ModuleType
from typing import Any

DIRECTORY = os.path.dirname(os.path.dirname(__file__))


def complain(text: str) -> None:
    ctypes.CDLL(os.path.join(DIRECTORY, "preload.so")).pmupipe_runtime_problem(text.encode())


class Profile:
    """That of one session of ONNX Runtime."""

    def __init__(self, adapter: ctypes.CDLL, is_ours: bool) -> None:
        self.adapter = adapter
        self.is_ours = is_ours
        self.pid = os.getpid()
        self.handle = ctypes.c_void_p(adapter.pmupipe_ort_profile_new(is_ours))

    def prefix(self) -> str:
        return os.fsdecode(self.adapter.pmupipe_ort_profile_prefix(self.handle))

    def finish(self, native: Any) -> str:
        """Takes the runtime's own session, or None. A forked child leaves its parent's alone."""
        if self.pid != os.getpid():
            return ""
        path = str(native.end_profiling()) if native else None
        self.adapter.pmupipe_ort_profile_finish(
            self.handle, None if path is None else os.fsencode(path),
            ctypes.c_uint64(native.get_profiling_start_time_ns if native else 0))
        return path or ""


def attach_onnxruntime(runtime: ModuleType) -> None:
    session_type = getattr(runtime, "InferenceSession", None)
    if session_type is None or not hasattr(session_type, "_create_inference_session"):
        complain("pmupipe does not know this ONNX Runtime, so its nodes are not counted: "
                 "update pmupipe.")
        return
    adapter = ctypes.CDLL(os.path.join(DIRECTORY, "onnxruntime.so"))
    adapter.pmupipe_ort_profile_new.restype = ctypes.c_void_p
    adapter.pmupipe_ort_profile_prefix.restype = ctypes.c_char_p
    create, end_profiling = session_type._create_inference_session, session_type.end_profiling
    profiled: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()

    def create_with(profile: Profile, session: Any, *args: Any, **kwargs: Any) -> None:
        given = session._sess_options
        options = given or runtime.SessionOptions()
        prefix = options.profile_file_prefix
        if profile.is_ours:
            options.enable_profiling, options.profile_file_prefix = True, profile.prefix()
        session._sess_options = options
        try:
            create(session, *args, **kwargs)
        except BaseException:
            session._sess_options = given
            profile.finish(None)
            raise
        finally:
            # The session has a copy of them, which the program can ask for.
            for one in options, session._sess_options:
                if one and profile.is_ours:
                    one.enable_profiling, one.profile_file_prefix = False, prefix

    @functools.wraps(create)
    def create_profiled(session: Any, *args: Any, **kwargs: Any) -> None:
        if session in profiled:
            profiled.pop(session)[1]()
        options = session._sess_options
        profile = Profile(adapter, not (options and options.enable_profiling))
        if not profile.handle:
            create(session, *args, **kwargs)
            return
        create_with(profile, session, *args, **kwargs)
        adapter.pmupipe_ort_profile_start(profile.handle)
        profiled[session] = profile, weakref.finalize(session, profile.finish, session._sess)

    @functools.wraps(end_profiling)
    def end_own_profiling(session: Any) -> str:
        if session not in profiled:
            return str(end_profiling(session))
        return "" if profiled[session][0].is_ours else str(profiled.pop(session)[1]())

    session_type._create_inference_session = create_profiled
    session_type.end_profiling = end_own_profiling


def attach(runtime: ModuleType) -> None:
    try:
        if runtime.__name__ == "torch":
            ctypes.CDLL(os.path.join(DIRECTORY, "torch.so")).pmupipe_torch_attach()
        else:
            attach_onnxruntime(runtime)
    except OSError as error:
        complain(f"An adapter does not load ({error}): install pmupipe again.")
