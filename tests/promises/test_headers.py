"""Today's public headers keep the rules of docs/compatibility.md."""

import os
import re
import unittest
from collections.abc import Iterable
from pathlib import Path

from compiling import complaints_about
from surface import COMMENT, PROMISES, ROOT, Headers

INCLUDE = ROOT / "include"
TODAY = Headers(INCLUDE)
NAME = re.compile(r"\b(?:tl|TL)_\w*[^\W_]\b")


def names_in(paths: Iterable[Path]) -> set[str]:
    return {name for path in paths for name in NAME.findall(path.read_text(encoding="utf-8"))}


class HeaderTest(unittest.TestCase):
    def test_each_header_compiles_alone_as_c11_and_cpp17(self) -> None:
        for path in sorted(INCLUDE.rglob("*.h*")):
            # The first needs EnTT, and its own tests start with it. The rest are treeline.hpp's.
            if path.name == "entt.hpp" or path.parent.name == "cpp":
                continue
            source = f"#include <{path.relative_to(INCLUDE)}>\n" * 2
            for language in ("c11", "c++17") if path.suffix == ".h" else ("c++17",):
                with self.subTest(header=path.name, language=language):
                    self.assertEqual(complaints_about(source, language), "")

    def test_the_headers_have_the_version_of_the_build(self) -> None:
        parts = [TODAY.macros[f"TL_VERSION_{part}"].strip() for part in ("MAJOR", "MINOR", "PATCH")]
        self.assertEqual(".".join(parts), os.environ["TREELINE_VERSION"])

    def test_no_declaration_escapes_these_tests(self) -> None:
        code = "".join(COMMENT.sub("", path.read_text(encoding="utf-8")) for path in TODAY.paths)
        public_structs = re.findall(r"\bstruct\b[\w ]*(?<!_ )\{", code)
        self.assertEqual(len(public_structs), len(TODAY.structs))
        self.assertEqual(set(NAME.findall(code)) - TODAY.names(),
                         {"TL_BUILDING_SHARED", "TL_EXPLICIT_SIZES", "tl_takes_a_semicolon"})

    def test_each_struct_can_grow_or_says_that_it_never_will(self) -> None:
        for struct in TODAY.structs.values():
            with self.subTest(struct.name):
                self.assertEqual(struct.is_sized + struct.is_library_owned + struct.is_fixed, 1)

    def test_a_struct_that_can_grow_is_only_ever_pointed_to(self) -> None:
        growing = "|".join(name for name, struct in TODAY.structs.items() if not struct.is_fixed)
        for text in [*TODAY.prototypes.values(), *(each.body for each in TODAY.structs.values())]:
            self.assertNotRegex(text, rf"\b({growing}) +[^* ]")

    def test_each_function_and_macro_has_an_example_or_a_test(self) -> None:
        used = names_in(path for folder in ("tests", "docs/examples")
                        for path in (ROOT / folder).rglob("*.[ch]*")
                        if path.suffix in (".c", ".h", ".cpp") and
                        not (path.is_relative_to(PROMISES) and "include" in path.parts))
        layer = names_in([INCLUDE / "treeline/layer.h"])  # The layers' tests reach these.
        used |= layer & names_in([*INCLUDE.rglob("*.hpp"), *(ROOT / "src/lua").glob("*.c")])
        self.assertEqual({*TODAY.prototypes, *TODAY.inlines, *TODAY.macros} - used, {"TL_API"})

    def test_the_reference_has_every_public_name(self) -> None:
        self.assertEqual(TODAY.names() - names_in([ROOT / "docs/api.md"]), set())

    def test_the_manual_has_no_name_that_the_headers_lack(self) -> None:
        pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        self.assertEqual(names_in(pages) - names_in(TODAY.paths), set())


if __name__ == "__main__":
    unittest.main()
