"""Compiles every module that has a .pxd beside it. If one fails to compile, none is compiled.

PLANNER_COMPILE=require makes that an error, and PLANNER_COMPILE=no skips compilation.
"""

import os
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

MODE = os.environ.get("PLANNER_COMPILE")
DIRECTIVES = {
    "language_level": 3,
    # C types come from the .pxd files; the annotations in the source are for mypy.
    "annotation_typing": False,
}


class AllOrNothing(build_ext):
    """Compiled modules call each other at the C level, so half a build would not import."""

    def run(self) -> None:
        self.parallel = self.parallel or os.cpu_count()
        try:
            super().run()
        except (BaseError, CCompilerError, ImportError, OSError) as error:
            if MODE == "require":
                raise
            print(f"Compilation failed ({error}); the kernels run interpreted.", file=sys.stderr)
            for extension in self.extensions:
                name = self.get_ext_filename(extension.name)
                Path(self.build_lib, name).unlink(missing_ok=True)
                Path(name).unlink(missing_ok=True)
            self.extensions = []

    def build_extensions(self) -> None:
        from Cython.Build import cythonize

        self.try_the_compiler()
        # Worker processes must be forked, since a fresh one would run this script again.
        forks = sys.platform == "linux" and sys.version_info < (3, 14)
        try:
            translated = cythonize(
                self.extensions,
                build_dir="build/c",
                compiler_directives=DIRECTIVES,
                quiet=True,
                nthreads=self.parallel if forks else 0,
            )
        except Exception as error:  # neither its CompileError nor a crash is one of setuptools'
            raise CCompilerError(f"Cython: {type(error).__name__}: {error}") from error
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        super().build_extensions()

    def try_the_compiler(self) -> None:
        """Fail now, not after a minute of translating to C."""
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text("#include <Python.h>\n")
            self.compiler.compile([str(source)], output_dir=folder)


def flags(types: Path) -> list[str]:
    """Game search is many tiny calls, which -O3 inlines. Elsewhere it only slows the build."""
    for_games = {"games", "domains"} & {*types.parts} or types.stem in ("alphabeta", "cursor")
    return [] if sys.platform == "win32" else ["-O3" if for_games else "-O2", "-g0"]


def kernels() -> list[Extension]:
    return [
        Extension(
            ".".join(types.with_suffix("").parts),
            [types.with_suffix(".py").as_posix()],
            extra_compile_args=flags(types),
        )
        for package in ("planner", "domains")
        for types in sorted(Path(package).rglob("*.pxd"))
    ]


setup(ext_modules=[] if MODE == "no" else kernels(), cmdclass={"build_ext": AllOrNothing})
