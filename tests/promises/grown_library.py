"""Rehearses a later release, whose structs have all grown.

Old binaries must run on its library. A program that sets its new members, and no `struct_size`,
must have them received by that library and refused by today's.

Arguments: cmake, its generator, and the programs that were built against frozen headers.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from compiling import build
from surface import PROMISES, ROOT, Headers

LATER_MINOR = 999


def grow(include: Path) -> None:
    headers = Headers(include)
    growing = "|".join(name for name, struct in headers.structs.items() if not struct.is_fixed)
    for path in headers.paths:
        text = path.read_text(encoding="utf-8")
        text = re.sub(rf"^\}} ({growing});", r"    uint64_t later[3];\n\g<0>", text, flags=re.M)
        text = re.sub(r"(#define TL_VERSION_MINOR) \d+", rf"\1 {LATER_MINOR}", text)
        path.write_text(text, encoding="utf-8")


def compile_file(name: str, folder: Path, *arguments: str | Path) -> None:
    path = PROMISES / "growth" / name
    build(f'#include "{path}"', "c11", *arguments, include=folder / "source/include")


def build_library(cmake: str, generator: str, folder: Path) -> Path:
    source, output = folder / "source", folder / "build"
    shutil.copytree(ROOT / "include", source / "include")
    grow(source / "include")
    for name in ("CMakeLists.txt", "README.md", "src", "docs"):
        (source / name).symlink_to(ROOT / name)
    options = [f"-DTREELINE_{part}=OFF" for part in ("TOOL", "LUA", "BENCH", "TESTS", "WERROR")]
    spy = folder / "spy.o"
    compile_file("spy.c", folder, "-I", ROOT / "src", "-fPIC", "-c", "-o", spy)
    options.append(f"-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--wrap=tli_copy_sized {spy}")
    subprocess.run([cmake, "-S", source, "-B", output, "-G", generator, "-DCMAKE_BUILD_TYPE=None",
                    *options], check=True)
    subprocess.run([cmake, "--build", output, "--parallel", str(os.cpu_count() or 1),
                    "--target", "treeline_shared"], check=True)
    return output / "lib/libtreeline.so"


def run_on(library: Path, folder: Path, *command: str | Path) -> str:
    return subprocess.run(command, env={**os.environ, "LD_PRELOAD": str(library)},
                          cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def check_later_program(grown: Path, folder: Path) -> None:
    today, program = Path(os.environ["TREELINE_SHARED"]), folder / "later"
    compile_file("later.c", folder, today, "-o", program)
    for library, age, outcome in ((grown, "grown", r"(received \1\n)+accepted"),
                                  (today, "today", "refused")):
        uses = run_on(library, folder, program, age).split("sets ")[1:]
        assert uses
        for use in uses:
            assert re.fullmatch(rf"(\w+)\n{outcome}\n", use), (age, use)


def main() -> None:
    cmake, generator, *programs = sys.argv[1:]
    assert programs
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        library = build_library(cmake, generator, folder)
        for program in programs:
            printed = run_on(library, folder, program)
            assert f"ran on 1.{LATER_MINOR}." in printed, (program, printed)
        check_later_program(library, folder)


if __name__ == "__main__":
    main()
