"""Compiles text against the headers, with the compilers of the build."""

import os
import subprocess
from pathlib import Path

from surface import ROOT


def complaints_about(source: str, language: str = "c11", *arguments: str | Path,
                     include: Path = ROOT / "include") -> str:
    """What the compiler says, which is nothing if all is well. Without arguments it only checks."""
    is_c = language == "c11"
    result = subprocess.run(
        [os.environ["CC" if is_c else "CXX"], "-x", "c" if is_c else "c++", f"-std={language}",
         "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef",
         "-I", include, "-", "-x", "none", *(arguments or ["-fsyntax-only"])],
        input=source + "\n", stderr=subprocess.PIPE, text=True, check=False)
    return result.stderr or ("the compiler failed" if result.returncode else "")


def build(source: str, language: str, *arguments: str | Path,
          include: Path = ROOT / "include") -> None:
    """Compiles `source`, and fails on any complaint."""
    complaints = complaints_about(source, language, *arguments, include=include)
    assert not complaints, complaints
