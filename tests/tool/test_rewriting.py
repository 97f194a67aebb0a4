"""repack and salvage."""

import random

from harness import HARBOUR, ToolTest, main, need, node
from test_text_form import HEADER, random_lines


class Repack(ToolTest):
    def test_a_level_changes_the_size_and_nothing_else(self) -> None:
        save = self.pack([{"header": HEADER}, *random_lines(1, 2000)], "a.tl", "--unchecked")
        content = self.decompressed(save)
        sizes = []
        for level in ["-50", "0", "12"]:
            self.call("repack", save, "-o", save, "--level", level, "--unchecked")
            self.assertTrue(self.decompressed(save) == content)
            sizes.append((self.folder / save).stat().st_size)
        self.assertTrue(sizes[0] > sizes[1] > sizes[2], sizes)

    def test_every_save_that_is_replaced_stays_as_a_backup(self) -> None:
        self.pack(HARBOUR, "b.tl")
        first = (self.folder / self.pack(HARBOUR)).read_bytes()
        second = (self.folder / self.pack(HARBOUR[:1])).read_bytes()
        self.call("repack", "b.tl", "-o", "a.tl")
        self.assertEqual([(self.folder / name).read_bytes() for name in ["a.tl.2", "a.tl.1"]],
                         [first, second])

    def test_needs_first_holds_nothing_where_an_order_exists(self) -> None:
        dice = random.Random(1)
        trees = [[node("Root", 2 * n), node("Part", 2 * n + 1, 1,
                                            on=[need(dice.randrange(2, 2 * n + 1)) for _ in "ab"])]
                 for n in range(1, 2000)]
        dice.shuffle(trees)
        save = self.pack([line for tree in trees for line in tree])
        self.assertGreater(self.report("verify", save)["holds"], 1000)
        self.call("repack", save, "-o", "b.tl", "--needs-first")
        self.assertEqual(self.report("verify", "b.tl")["holds"], 0)
        self.call("diff", save, "b.tl")

    def test_trees_that_need_each_other_are_each_written_once(self) -> None:
        save = self.pack([node("A", 1), node("Kid", depth=1, x=need(2)),
                          node("B", 2), node("Kid", depth=1, x=need(1))])
        self.call("repack", save, "-o", "b.tl", "--needs-first")
        self.call("diff", save, "b.tl")

    def test_needs_first_keeps_every_value(self) -> None:
        lines = [node("Top"), *({**line, "depth": line.get("depth", 0) + 1}
                                for line in random_lines(2, 2000) if "class" in line)]
        save = self.pack([{"header": HEADER}, {"external": 10**9}, *lines], "a.tl", "--unchecked")
        self.call("repack", save, "-o", "b.tl", "--needs-first", "--unchecked")
        self.assertTrue(self.decompressed("b.tl") == self.decompressed(save))

    def test_a_reordered_town_loads_the_same_and_holds_less(self) -> None:
        checksum = self.save_town("town.tl", 2000, "--order", "trees-first")
        self.call("repack", "town.tl", "-o", "b.tl", "--needs-first")
        self.assertEqual(self.town("load", "b.tl"), checksum)
        self.assertLess(self.report("verify", "b.tl")["peak_held"],
                        self.report("verify", "town.tl")["peak_held"] / 20)


class Salvage(ToolTest):
    def test_a_sound_save_loses_nothing(self) -> None:
        self.assertEqual(self.output("salvage", self.pack(HARBOUR), "-o", "b.tl"),
                         "kept 5 nodes in 2 trees; nothing was lost\n")
        self.call("diff", "a.tl", "b.tl")

    def test_damage_costs_only_the_trees_it_touches_and_is_listed(self) -> None:
        dice = random.Random(1)
        path = self.folder / self.pack([
            line for id in range(1, 20001)
            for line in [node("Root", id), node("Leaf", depth=1, v=dice.randbytes(30).hex())]])
        content = bytearray(path.read_bytes())
        content[len(content) // 2:len(content) // 2 + 100] = bytes(100)
        (self.folder / "bad.tl").write_bytes(content)

        report = self.report("salvage", "bad.tl", "-o", "b.tl")
        self.assertTrue(18000 < report["trees"] < 20000, report["trees"])
        self.assertIn("nodes", [loss["lost"] for loss in report["losses"]])
        self.assertEqual(self.report("verify", "b.tl")["nodes"], report["nodes"])
        changes = self.report("diff", "a.tl", "b.tl", status=1)
        self.assertEqual([change["change"] for change in changes],
                         ["removed"] * (20000 - report["trees"]))
        self.assertRegex(self.output("salvage", "bad.tl", "-o", "b.tl"),
                         r"(?s)lost nodes: .*\nkept \S+ nodes in \S+ trees; lost \S+ nodes")
        piped = self.call("salvage", "-", "-o", "-", stdin=bytes(content))
        self.assertEqual(piped.stdout, (self.folder / "b.tl").read_bytes())
        self.assertIn(b"lost nodes", piped.stderr)

    def test_nothing_to_salvage_writes_nothing(self) -> None:
        self.complaint("salvage", "-", "-o", "b.tl", status=1, stdin=b"junk" * 100)
        self.assertFalse((self.folder / "b.tl").exists())

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_losses_that_leave_no_node_are_a_failure_and_change_no_file(self) -> None:
        cut = self.folder / self.pack(HARBOUR, "cut.tl")
        cut.write_bytes(cut.read_bytes()[:150])
        self.call("info", "cut.tl")
        self.pack([node("A", 1, on=need(2))], "needy.tl", "--unchecked")
        before = self.files()
        for name in before:
            for out in [name, "b.tl"]:
                self.assertIn("no whole tree", self.complaint("salvage", name, "-o", out, status=1))
                self.assertEqual(self.files(), before)
            self.assertEqual(self.output("salvage", name, "-o", "-", status=1), "")

    def test_a_sound_save_even_an_empty_one_leaves_no_copy(self) -> None:
        for lines in [HARBOUR, HARBOUR[:1]]:
            self.call("salvage", self.pack(lines), "-o", "a.tl")
            self.assertEqual(list(self.files()), ["a.tl"])
            (self.folder / "a.tl").unlink()

    def test_the_original_survives_a_salvage_in_place(self) -> None:
        originals = {}
        for source, kept in [("./a.tl", "a.tl.damaged"), ("-", "a.tl.damaged-2")]:
            self.pack([node("A", 1), node(kept, on=need(2))], "a.tl", "--unchecked")
            originals[kept] = self.files()["a.tl"]
            self.assertIn(f"the original is kept as {kept}\n", self.complaint(
                "salvage", source, "-o", "a.tl", status=0, stdin=originals[kept]))
            self.assertEqual(self.dump("a.tl"), [node("A", 1)])
            (self.folder / "a.tl").unlink()
        self.assertEqual(self.files(), originals)

    def test_a_salvage_in_place_is_refused_if_the_original_cannot_be_kept(self) -> None:
        name = self.pack([node("A", 1), node("B", on=need(2))], "a" * 255, "--unchecked")
        before = self.files()
        self.assertIn("cannot keep", self.complaint("salvage", name, "-o", name, status=2))
        self.assertEqual(self.files(), before)


if __name__ == "__main__":
    main()
