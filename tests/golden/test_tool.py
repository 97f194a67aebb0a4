"""Today's tool makes of each golden save what the first release did."""

import subprocess
import unittest
from pathlib import Path

from places import BIN, GOLDENS, dump_of


def treeline(*arguments: str | Path, given: bytes = b"") -> bytes:
    command = [BIN / "treeline", *arguments]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def externals_first(dump: bytes) -> list[bytes]:
    """Where an id is marked external makes no difference."""
    return sorted(dump.splitlines(), key=lambda line: not line.startswith(b'{"external"'))


class Tool(unittest.TestCase):
    def test_each_save_verifies(self) -> None:
        for golden in GOLDENS:
            with self.subTest(golden.name):
                self.assertIn(b": ok, ", treeline("verify", golden))

    def test_each_save_has_exactly_its_dump(self) -> None:
        for golden in GOLDENS:
            with self.subTest(golden.name):
                self.assertEqual(treeline("dump", golden), dump_of(golden))

    def test_each_dump_still_packs_and_loses_nothing(self) -> None:
        for dump in set(map(dump_of, GOLDENS)):
            packed = treeline("pack", "-", "-o", "-", given=dump)
            self.assertEqual(treeline("dump", "-", given=packed), dump)

    def test_each_save_comes_whole_through_repack_and_salvage(self) -> None:
        for golden in GOLDENS:
            for command in ("repack", "salvage"):
                with self.subTest(golden.name, command=command):
                    copy = treeline(command, golden, "-o", "-")
                    self.assertEqual(externals_first(treeline("dump", "-", given=copy)),
                                     externals_first(dump_of(golden)))


if __name__ == "__main__":
    unittest.main()
