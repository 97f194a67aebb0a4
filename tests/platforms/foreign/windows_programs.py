"""What Windows changes for the command and the libraries: paths, open files and exports."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SAVES = Path(os.environ["TREELINE_ROOT"], "tests/golden/saves")
NAME = "sauvé保.tl"


def exports_of(program: str) -> list[str]:
    text = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", program], text=True)
    return re.findall(r"^\t\[ *\d+\] (\w+)$", text, re.MULTILINE)


class Libraries(unittest.TestCase):
    def test_dll_exports_only_the_api(self) -> None:
        exports = exports_of("bin/libtreeline.dll")
        self.assertIn("tl_load", exports)
        self.assertEqual([name for name in exports if not name.startswith("tl_")], [])

    def test_game_with_the_static_library_exports_nothing(self) -> None:
        self.assertEqual(exports_of("bin/hello.exe"), [])


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="treeline-é保-")
        self.addCleanup(folder.cleanup)
        self.save = Path(folder.name, NAME)
        self.original = (SAVES / "chunks.tl").read_bytes()
        self.save.write_bytes(self.original)

    def treeline(self, *arguments: str) -> str:
        return subprocess.check_output([Path(os.environ["TREELINE_BIN"], "treeline"), *arguments],
                                       cwd=self.save.parent).decode()

    def names(self) -> list[str]:
        return sorted(os.listdir(self.save.parent))

    def test_names_need_not_be_ascii(self) -> None:
        self.assertIn(NAME, self.treeline("ls", "."))
        self.assertIn(f"{NAME}: ok", self.treeline("verify", NAME))

    def test_sound_save_is_rewritten_in_place(self) -> None:
        dump = sorted(self.treeline("dump", NAME).splitlines())
        for command in ("repack", "salvage"):
            self.treeline(command, NAME, "-o", NAME)
            self.assertEqual(sorted(self.treeline("dump", NAME).splitlines()), dump)
            self.assertEqual([name for name in self.names() if name.endswith(".tmp")], [])

    def test_a_dump_is_edited_packed_and_compared(self) -> None:
        text = self.treeline("dump", str(SAVES / "classes.tl"))
        edited = self.save.with_name("édité.jsonl")
        edited.write_text(text.replace("\n", "\r\n"), "utf-8", newline="")
        self.treeline("pack", edited.name, "-o", "同.tl")
        self.assertEqual(self.treeline("diff", str(SAVES / "classes.tl"), "同.tl"), "")
        with self.assertRaises(subprocess.CalledProcessError) as different:
            self.treeline("diff", NAME, "同.tl")
        self.assertEqual(different.exception.returncode, 1)

    def test_salvage_in_place_keeps_each_original(self) -> None:
        for junk, kept in (b"1", f"{NAME}.damaged"), (b"2", f"{NAME}.damaged-2"):
            self.save.write_bytes(self.original + junk)
            self.treeline("salvage", NAME, "-o", NAME)
            self.treeline("verify", NAME)
            self.assertEqual(self.save.with_name(kept).read_bytes(), self.original + junk)


if __name__ == "__main__":
    unittest.main()
