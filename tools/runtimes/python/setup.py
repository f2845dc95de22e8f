# SPDX-License-Identifier: MIT
"""Has the project's make build the extension, and puts the library beside it."""
import os
import pathlib
import shutil
import subprocess
import sysconfig

import setuptools
import setuptools.command.build_ext

TOP = pathlib.Path(__file__).resolve().parents[3]
OUT = TOP / "build" / "pip"


def make(*words: str) -> str:
    command = ["make", "-s", "--no-print-directory", "-f", "tools/user.mk", f"O={OUT}", *words]
    return subprocess.run(command, cwd=TOP, check=True, text=True, stdout=subprocess.PIPE).stdout


class BuildWithMake(setuptools.command.build_ext.build_ext):
    def build_extension(self, extension: setuptools.Extension) -> None:
        target = pathlib.Path(self.build_lib) / "pmupipe"
        make(f"-j{os.cpu_count()}", "python", f"PYTHON_INCLUDE={sysconfig.get_path('include')}")
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(OUT / "lib" / "python" / "pmupipe" / "_native.abi3.so", target)
        shutil.copy(OUT / "lib" / "libpmupipe.so.0", target)


OUT.mkdir(parents=True, exist_ok=True)
setuptools.setup(
    version=make("print-version").strip(),
    ext_modules=[setuptools.Extension("pmupipe._native", ["native.c"], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
    options={
        "bdist_wheel": {"py_limited_api": "cp310"},
        "build": {"build_base": str(OUT / "setuptools")},
        "egg_info": {"egg_base": str(OUT)},
    },
)
