"""A table macro, or a call that takes pointers, does not compile for the wrong shape.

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
CALLER = """
#include <treeline.h>
typedef struct T { struct T *one; } T;
void f(tl_saver *s, tl_call *c, T *t, T *const *all, struct U **opaque, void *any, void **anys)
{ %s; }
"""
CALLS = [
    ('tl_saver_add_trees(s, "T", %s, 1)', ["all", "anys", "(T *[]){t, t}", "NULL"], "t"),
    ('tl_visit_link(c, "a", %s, "T")', ["&t->one", "opaque", "any", "(char *)t + 8"], "t->one"),
    ('tl_visit_need(c, "a", %s, "T")', ["&t->one"], "t->one"),
]


def compiles(code: str, program: str = PROGRAM) -> bool:
    command = [sys.argv[1], "-std=c11", "-fsyntax-only", f"-I{INCLUDE}", "-xc", "-"]
    done = subprocess.run(command, input=program % code, text=True, capture_output=True)
    return done.returncode == 0


class Macros(unittest.TestCase):
    def test_only_a_member_of_the_right_shape_compiles(self) -> None:
        for macro, right, wrong in USES:
            with self.subTest(macro):
                self.assertTrue(compiles(macro % right))
                self.assertFalse(compiles(macro % wrong))

    def test_only_pointers_of_the_right_level_compile(self) -> None:
        for call, rights, wrong in CALLS:
            with self.subTest(call):
                for right in rights:
                    self.assertTrue(compiles(call % right, CALLER), right)
                self.assertFalse(compiles(call % wrong, CALLER))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
