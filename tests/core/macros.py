"""A table macro does not compile for a member of the wrong shape.

    macros.py COMPILER
"""

import subprocess
import sys
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
PROGRAM = """
#include <treeline.h>
typedef struct P { float x, y; } P;
typedef struct T { P one, two[2], *some; int numbers[3], *more, n; struct T *near[2], **far; } T;
static const tl_field p[] = {TL_FIELD(P, x), TL_FIELD(P, y)};
const tl_field fields[] = {%s, TL_STRUCT(T, one, p)};
"""
# Each macro, with a member that suits it and one that does not.
USES = [
    ("TL_STRUCT(T, %s, p)", "two[1]", "some"),
    ("TL_STRUCT(T, %s, p)", "numbers", "more"),
    ("TL_STRUCTS(T, %s, p)", "two", "some"),
    ("TL_ARRAY(T, %s)", "numbers", "more"),
    ('TL_LINKS(T, %s, "T")', "near", "far"),
    ("TL_LIST(T, %s, n)", "more", "numbers"),
    ("TL_STRUCT_LIST(T, %s, n, p)", "some", "two"),
    ('TL_LINK_LIST(T, %s, n, "T")', "far", "near"),
]


def compiles(field: str) -> bool:
    command = [sys.argv[1], "-std=c11", "-fsyntax-only", f"-I{INCLUDE}", "-xc", "-"]
    done = subprocess.run(command, input=PROGRAM % field, text=True, capture_output=True)
    return done.returncode == 0


class Macros(unittest.TestCase):
    def test_only_a_member_of_the_right_shape_compiles(self) -> None:
        for macro, right, wrong in USES:
            with self.subTest(macro):
                self.assertTrue(compiles(macro % right))
                self.assertFalse(compiles(macro % wrong))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
