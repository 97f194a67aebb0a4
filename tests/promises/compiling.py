"""Compiles text against today's headers, with the compilers of the build."""

import os
import subprocess

from surface import ROOT


def complaints_about(source: str, language: str = "c11") -> str:
    """What the compiler says, which is nothing if all is well."""
    is_c = language == "c11"
    result = subprocess.run(
        [os.environ["CC" if is_c else "CXX"], "-x", "c" if is_c else "c++", f"-std={language}",
         "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef",
         "-I", str(ROOT / "include"), "-"],
        input=source + "\n", stderr=subprocess.PIPE, text=True, check=False)
    return result.stderr or ("the compiler failed" if result.returncode else "")
