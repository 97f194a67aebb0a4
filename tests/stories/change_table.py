"""Each row of the table in docs/changing-classes.md names a test that runs, and the reverse."""

import os
import re
import sys
from pathlib import Path


def main() -> int:
    root = Path(os.environ["TREELINE_ROOT"])
    page = (root / "docs/changing-classes.md").read_text()
    source = (root / "tests/classes/changes.c").read_text()
    rows = set(re.findall(r"\| `([a-z_]+)` \|$", page, re.MULTILINE))
    tests = set(re.findall(r"RIG_TEST\((\w+)\)", source))
    for name in sorted(rows - tests):
        print(f"The table names {name}, which is not a test.")
    for name in sorted(tests - rows):
        print(f"The table has no row for {name}.")
    return 0 if rows and rows == tests else 1


if __name__ == "__main__":
    sys.exit(main())
