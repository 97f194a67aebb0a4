"""The town command."""

import os
import re
import unittest
from pathlib import Path

from programs import ORDERS, ProgramTest


class Command(ProgramTest):
    def test_every_order_has_one_checksum_and_saves_again_to_the_same_bytes(self) -> None:
        checksums, files = set(), set()
        for order in ORDERS:
            checksums.add(self.checksum(f"town save a.tl --entities 2000 --order {order}"))
            checksums.add(self.checksum("town load a.tl --save b.tl"))
            self.assertEqual(self.read("a.tl"), self.read("b.tl"))
            files.add(self.read("a.tl"))
        self.assertEqual((len(checksums), len(files)), (1, 3))

    def test_commands_in_the_manual_agree_on_the_checksum(self) -> None:
        page = Path(os.environ["TREELINE_ROOT"], "docs", "performance.md").read_text("utf-8")
        saved, loaded = map(self.checksum, re.findall(r"^\$ (town .*)$", page, re.M))
        self.assertEqual(saved, loaded)

    def test_an_autosave_holds_the_town_as_it_was_at_the_start(self) -> None:
        for entities in (0, 7, 20000):
            checksum = self.checksum(f"town save a.tl --entities {entities}")
            self.assertEqual(self.checksum(f"town autosave b.tl --entities {entities}"), checksum)
            self.assertEqual(self.checksum("town load b.tl"), checksum)
        self.assertRegex(self.call("town autosave b.tl --entities 7"),
                         r"\nstart +[\d.]+ ms\nlongest frame [\d.]+ ms\n")

    def test_seed_decides_the_town(self) -> None:
        first = self.checksum("town save a.tl --entities 100 --seed 18446744073709551615")
        self.checksum("town save --seed 18446744073709551615 --entities 100 b.tl")
        self.assertEqual(self.read("a.tl"), self.read("b.tl"))
        self.assertNotEqual(first, self.checksum("town save b.tl --entities 100 --seed 0"))

    def test_load_shows_progress_and_statistics(self) -> None:
        self.call("town save a.tl --entities 100")
        self.assertRegex(self.call("town load a.tl"),
                         r"\[#{40}\] 100%\nloaded +100 entities.*\nheld +[1-9].*\nmemory ")

    def test_town_loads_from_standard_input_and_saves_over_its_own_file(self) -> None:
        checksum = self.checksum("town save a.tl --entities 500")
        saved = self.read("a.tl")
        self.assertEqual(self.checksum("town load -", saved), checksum)
        self.assertEqual(self.checksum("town load a.tl --save a.tl"), checksum)
        self.assertEqual(self.read("a.tl"), saved)

    def test_bad_data_exits_with_1_and_leaves_the_old_save(self) -> None:
        self.call("town save a.tl --entities 500")
        saved = self.read("a.tl")
        self.assertIn("town: -: ", self.call("town load - --save a.tl", 1, saved[:-100]))
        self.assertEqual(self.read("a.tl"), saved)

    def test_io_trouble_exits_with_2_and_names_the_file(self) -> None:
        self.assertIn("absent.tl", self.call("town load absent.tl", 2))
        self.assertIn("absent/a.tl", self.call("town save absent/a.tl --entities 5", 2))

    def test_wrong_usage_exits_with_2_and_names_the_mistake(self) -> None:
        for arguments, mistake in {
            "": "a command is missing",
            "fly a.tl": "unknown command fly",
            "load": "FILE is missing",
            "load a.tl b.tl": "unexpected argument b.tl",
            "load a.tl --entities 5": "unknown option --entities",
            "save a.tl": "--entities is missing",
            "save - --entities 5": "cannot go to -",
            "load a.tl --save -": "cannot go to -",
            "save a.tl --entities": "missing after --entities",
            "save a.tl --entities -1": "not -1",
            "save a.tl --entities 1k": "not 1k",
            "save a.tl --entities 5 --seed 18446744073709551616": "not 18446744073709551616",
            "save a.tl --entities 5 --order best": "unknown order best",
        }.items():
            self.assertIn(mistake, self.call(f"town {arguments}", 2))
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
