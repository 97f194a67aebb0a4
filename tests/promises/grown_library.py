"""Rehearses a later release: old binaries must run on a library whose structs have all grown.

Arguments: cmake, its generator, and the programs that were built against frozen headers.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from surface import ROOT, Headers

LATER_MINOR = 999


def grow(include: Path) -> None:
    headers = Headers(include)
    growing = "|".join(name for name, struct in headers.structs.items() if not struct.is_fixed)
    for path in headers.paths:
        text = path.read_text(encoding="utf-8")
        text = re.sub(rf"^\}} ({growing});", r"    uint64_t later[3];\n\g<0>", text, flags=re.M)
        text = re.sub(r"(#define TL_VERSION_MINOR) \d+", rf"\1 {LATER_MINOR}", text)
        path.write_text(text, encoding="utf-8")


def build_library(cmake: str, generator: str, folder: Path) -> Path:
    source, build = folder / "source", folder / "build"
    shutil.copytree(ROOT / "include", source / "include")
    grow(source / "include")
    for name in ("CMakeLists.txt", "README.md", "src", "docs"):
        (source / name).symlink_to(ROOT / name)
    options = [f"-DTREELINE_{part}=OFF" for part in ("TOOL", "LUA", "BENCH", "TESTS", "WERROR")]
    subprocess.run([cmake, "-S", source, "-B", build, "-G", generator, "-DCMAKE_BUILD_TYPE=None",
                    *options], check=True)
    subprocess.run([cmake, "--build", build, "--parallel", str(os.cpu_count() or 1),
                    "--target", "treeline_shared"], check=True)
    return build / "lib/libtreeline.so"


def main() -> None:
    cmake, generator, *programs = sys.argv[1:]
    assert programs
    with tempfile.TemporaryDirectory() as folder:
        library = build_library(cmake, generator, Path(folder))
        for program in programs:
            printed = subprocess.run([program], env={**os.environ, "LD_PRELOAD": str(library)},
                                     cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
            assert f"ran on 1.{LATER_MINOR}." in printed.stdout, (program, printed.stdout)


if __name__ == "__main__":
    main()
