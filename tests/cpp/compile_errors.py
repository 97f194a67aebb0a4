"""A type that cannot be saved gives one error, which says what to write."""

import os
import subprocess
import unittest

PROGRAM = """#include <treeline.hpp>
#include <map>
struct Odd { int number; };
struct Holder {
    %s member;
    void visit(treeline::Visitor &v) { v.field("member", member); }
};
void describe(treeline::Registry &classes) { classes.add(treeline::Class<Holder>()); }
"""


class CompileErrors(unittest.TestCase):
    def test_each_unsupported_member_gives_one_static_assert(self) -> None:
        for member, advice in (("Odd", "treeline_visit"),
                               ("std::map<int, std::optional<Odd>>", "treeline_save_as"),
                               ("const int", "`constructor`"),
                               ("std::shared_ptr<struct Later>", "the definition")):
            with self.subTest(member):
                said = subprocess.run(
                    [os.environ["CXX"], "-std=c++17", "-fsyntax-only", "-x", "c++", "-",
                     "-I", os.environ["TREELINE_ROOT"] + "/include"], input=PROGRAM % member,
                    stderr=subprocess.PIPE, text=True, check=False).stderr
                errors = [line for line in said.splitlines() if ": error: " in line]
                self.assertEqual(len(errors), 1, said)
                self.assertIn(advice, errors[0])


if __name__ == "__main__":
    unittest.main()
