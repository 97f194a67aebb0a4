#!/usr/bin/env python3
"""Freezes a release: `tests/promises/freeze.py [BUILD]`, with the default build made in BUILD.

It copies the headers, and lists the exported symbols and the tool's command line, into the folder
named after the version in the headers. Once that release is out, its folder never changes.
"""

import shutil
import sys
from pathlib import Path

from surface import PROMISES, ROOT, Headers, command_line_of, symbols_of


def write_lines(path: Path, lines: set[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")


def main() -> None:
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build"
    headers = Headers(ROOT / "include")
    libraries = [*build.glob("lib/libtreeline.so"), *build.glob("lib/libtreeline_lua.*")]
    symbols = {name for library in libraries for name in symbols_of(library)}
    if symbols != set(headers.prototypes) or not (build / "bin/treeline").exists():
        sys.exit(f"{build} does not match the headers; run `cmake --build {build}` first")
    release = PROMISES / ".".join(headers.macros[f"TL_VERSION_{part}"].strip()
                                  for part in ("MAJOR", "MINOR"))
    shutil.rmtree(release / "include", ignore_errors=True)
    shutil.copytree(ROOT / "include", release / "include")
    write_lines(release / "symbols.txt", symbols)
    write_lines(release / "commands.txt", command_line_of(build / "bin/treeline"))
    print(f"Froze {release.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
