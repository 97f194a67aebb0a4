"""Every C, C++ and Lua block in the docs is an excerpt of a file in docs/examples/."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUFFIXES = {"c": (".c", ".h"), "cpp": (".cpp", ".hpp"), "c++": (".cpp", ".hpp"), "lua": (".lua",)}
BLOCK = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def unindented(code: str) -> str:
    """The code without indentation, between newlines, so that only whole lines can match."""
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines())


def blocks(page: str) -> Iterator[tuple[int, str, str]]:
    """The line, the language and the code of each fenced block."""
    for match in BLOCK.finditer(page):
        yield page.count("\n", 0, match.start()) + 1, match[1].strip().lower(), match[2]


def strays(page: str, examples: dict[Path, str]) -> list[int]:
    """The lines at which blocks start that are in no example of their language."""
    return [
        line
        for line, language, code in blocks(page)
        if language in SUFFIXES
        and not any(
            path.suffix in SUFFIXES[language] and unindented(code) in unindented(text)
            for path, text in examples.items()
        )
    ]


class Excerpts(unittest.TestCase):
    def test_a_block_must_match_whole_lines_in_its_own_language(self) -> None:
        examples = {Path("a.c"): "int main(void)\n{\n    open();\n    close();\n}\n"}
        self.assertEqual(strays("```c\nopen();\nclose();\n```\n```sh\nls\n```\n", examples), [])
        for block in ("c\nclose();\nopen();", "c\npen();", "lua\nopen();"):
            self.assertEqual(strays(f"Text\n```{block}\n```\n", examples), [2])

    def test_every_block_in_the_docs_is_an_excerpt(self) -> None:
        examples = {
            path: path.read_text(encoding="utf-8")
            for path in ROOT.glob("docs/examples/**/*")
            if any(path.suffix in suffixes for suffixes in SUFFIXES.values())
        }
        pages = [*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")]
        self.assertTrue(pages)
        found = [
            f"{page.relative_to(ROOT)}:{line}"
            for page in pages
            for line in strays(page.read_text(encoding="utf-8"), examples)
        ]
        self.assertEqual(found, [])


if __name__ == "__main__":
    unittest.main()
