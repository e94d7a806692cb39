"""Compiles every module that has a .pxd beside it. Without a C compiler, none is compiled."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

DIRECTIVES = {
    "language_level": 3,
    # C types come from the .pxd files; the annotations in the source are for mypy.
    "annotation_typing": False,
}


class AllOrNothing(build_ext):
    """Compiled modules call each other at the C level, so half a build would not import."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def run(self) -> None:
        try:
            super().run()
        except (BaseError, CCompilerError, OSError) as error:
            if os.environ.get("PLANNER_REQUIRE_COMPILED"):
                raise
            print(f"Compilation failed ({error}); the kernels run interpreted.", file=sys.stderr)
            for extension in self.extensions:
                name = self.get_ext_filename(extension.name)
                Path(self.build_lib, name).unlink(missing_ok=True)
                Path(name).unlink(missing_ok=True)
            self.extensions = []


def kernels() -> list[Extension]:
    flags = [] if sys.platform == "win32" else ["-O2", "-g0"]
    return [
        Extension(
            ".".join(types.with_suffix("").parts),
            [str(types.with_suffix(".py"))],
            extra_compile_args=flags,
        )
        for package in ("planner", "domains")
        for types in sorted(Path(package).rglob("*.pxd"))
    ]


setup(
    ext_modules=cythonize(kernels(), build_dir="build/c", compiler_directives=DIRECTIVES),
    cmdclass={"build_ext": AllOrNothing},
)
