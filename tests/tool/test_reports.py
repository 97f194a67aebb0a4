"""info, ls, verify, tree, graph and stats."""

import base64
import json
import shutil
import subprocess
from typing import Any

from harness import ENVIRONMENT, HARBOUR, Line, ToolTest, link, main, need, node

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(200))
HEADER = {"game": "town", "title": "Harbour", "date": 86400, "play_time": 7509, "build": 4711,
          "dependencies": [{"name": "trams", "version": "1.2"}], "fields": {"money": 5},
          "thumbnail": base64.b64encode(PICTURE).decode()}


def trees_first(count: int) -> list[Line]:
    """Three in four trees wait for entity 2, and the others for entity 1."""
    trees = [node("Eat", at=need(2 if i % 4 else 1), note="x" * 100) for i in range(count)]
    return trees + [node("Cafe", 1), node("Diner", 2)]


class Headers(ToolTest):
    def test_info_shows_the_header_of_a_save_whose_body_is_cut(self) -> None:
        path = self.folder / self.pack([{"header": HEADER}, node("A")])
        path.write_bytes(path.read_bytes()[:-20])
        text = self.output("info", "a.tl", "--thumbnail", "a.png")
        for row in ["title +Harbour", "date +1970-01-02 00:00:00", "play time +2:05:09",
                    "build +4711", "depends on +trams 1.2", 'fields +{"money":5}']:
            self.assertRegex(text, row)
        self.assertEqual((self.folder / "a.png").read_bytes(), PICTURE)
        self.assertEqual(self.call("info", "a.tl", "--thumbnail", "-").stdout, PICTURE)
        report = self.report("info", "a.tl")
        self.assertEqual(report["dependencies"], HEADER["dependencies"])
        self.assertEqual((report["kind"], report["thumbnail_size"]), (0, len(PICTURE)))

    def test_a_thumbnail_replaces_a_picture_but_never_a_save(self) -> None:
        for name in ["a.tl", "b.tl"]:
            content = (self.folder / self.pack([{"header": HEADER}], name)).read_bytes()
            self.assertIn("over a save",
                          self.complaint("info", "a.tl", "--thumbnail", name, status=2))
            self.assertEqual((self.folder / name).read_bytes(), content)
        (self.folder / "a.png").write_bytes(PICTURE[:9])
        self.call("info", "a.tl", "--thumbnail", "a.png")
        self.assertEqual((self.folder / "a.png").read_bytes(), PICTURE)

    def test_the_count_of_entities_is_called_a_hint(self) -> None:
        self.assertRegex(self.output("info", self.pack([{"header": {"entity_count": 7}}])),
                         r"entities \(hint\) +7")

    def test_no_thumbnail_makes_no_file(self) -> None:
        message = self.complaint("info", self.pack(HARBOUR), "--thumbnail", "a.png", status=1)
        self.assertIn("no thumbnail", message)
        self.assertFalse((self.folder / "a.png").exists())

    def test_ls_sorts_filters_and_marks_what_it_cannot_read(self) -> None:
        self.pack([{"header": {"game": "town", "title": "Autumn", "date": 100}}], "old.tl")
        self.pack([{"header": {"game": "town", "title": "Winter", "date": 200, "kind": 1}}], "new")
        self.pack([{"header": {"game": "farm", "title": "Spring", "date": 150}}], "farm.tl")
        (self.folder / "notes.txt").write_text("not a save, but long enough to look like one")

        def files(*options: str) -> list[str]:
            return [save["file"] for save in self.report("ls", ".", *options)]

        self.assertEqual(files(), ["new", "farm.tl", "old.tl", "notes.txt"])
        self.assertEqual(files("--sort", "title"), ["old.tl", "farm.tl", "new", "notes.txt"])
        self.assertEqual(files("--game", "town", "--kind", "0"), ["old.tl", "notes.txt"])
        rows = self.output("ls", ".").splitlines()
        self.assertEqual(rows[0].index("TITLE"), rows[1].index("Winter"))
        self.assertRegex(rows[-1], "notes.txt +unreadable: .*not a Treeline")


class Loads(ToolTest):
    def test_verify_spills_past_its_budget_even_from_a_pipe(self) -> None:
        content = (self.folder / self.pack(trees_first(20000))).read_bytes()
        roomy = self.report("verify", "a.tl")
        tight = json.loads(self.call("verify", "-", "--hold-budget", "128K", "--json",
                                     stdin=content).stdout)
        self.assertEqual((roomy["nodes"], roomy["entities"], roomy["holds"]), (20002, 2, 20000))
        self.assertEqual(roomy["spilled"], 0)
        self.assertGreater(tight["spilled"], 1_500_000)
        self.assertLess(tight["peak_memory"], roomy["peak_memory"] - 1_000_000)
        self.assertIn("a.tl: ok, 20,002 nodes, 2 entities", self.output("verify", "a.tl"))
        self.assertEqual(self.output("verify", "a.tl", "-q"), "")

    def test_stats_count_by_class_field_and_depth(self) -> None:
        report = self.report("stats", self.pack(HARBOUR + [node("Person", name="B" * 300)]))
        self.assertEqual((report["nodes"], report["entities"], report["trees"]), (6, 2, 3))
        self.assertEqual((report["classes"][0]["class"], report["classes"][0]["nodes"]),
                         ("Person", 2))
        self.assertEqual(report["fields"][0],
                         {"class": "Person", "field": "name", "values": 2, "bytes": 4 + 303})
        self.assertEqual(sum(row["bytes"] for row in report["classes"]), report["bytes"])
        self.assertEqual([band["nodes"] for band in report["depths"]], [3, 2, 1])

    def test_stats_count_every_node_of_a_save_that_cannot_load(self) -> None:
        for target, cause in [(1, "circle"), (9, "missing")]:
            save = self.pack([node("A", 1, to=need(2)), node("Child", depth=1),
                              node("A", 2, to=need(target))], "a.tl", "--unchecked")
            report = self.report("stats", save, status=1)
            self.assertEqual([report[key] for key in ("nodes", "entities", "trees")], [3, 2, 2])
            self.assertNotIn("holds", report)
            self.assertNotIn("held", self.output("stats", save, status=1))
            self.assertIn(cause, self.complaint("stats", save, status=1))

    def test_stats_say_what_to_save_earlier(self) -> None:
        report = self.report("stats", self.pack(trees_first(1000)))
        first, second = report["holders"]
        self.assertEqual((first["class"], first["id"], second["id"]), ("Diner", 2, 1))
        self.assertAlmostEqual(first["bytes"] / second["bytes"], 3, delta=0.1)
        held = report["held"]
        self.assertEqual(max(held), report["peak_held"])
        self.assertAlmostEqual(held[len(held) // 2] / max(held), 0.5, delta=0.05)
        self.assertRegex(self.output("stats", "a.tl"), r"HOLDS BACK\nDiner 2 +[\d.]+ KiB +█+\n")

    def test_external_ids_count_as_provided(self) -> None:
        save = self.pack([{"external": 9}, node("A", 1, map=need(9))])
        self.assertTrue(self.report("verify", save)["ok"])
        self.assertEqual(self.report("stats", save)["classes"][0]["nodes"], 1)


class Trees(ToolTest):
    def test_a_tree_shows_its_fields_and_references(self) -> None:
        self.assertEqual(self.output("tree", self.pack(HARBOUR)),
                         'Person 17 name="Ada" home=link 4\n'
                         "├─ Travel to=need 4\n"
                         "│  └─ Walk speed=1.5\n"
                         "└─ Eat restaurant=need 4 progress=0.25\n"
                         "Restaurant 4 tables=6\n")

    def test_a_start_and_a_depth_choose_what_is_drawn(self) -> None:
        save = self.pack(HARBOUR)
        self.assertEqual(self.output("tree", save, "--id", "17", "--depth", "0"),
                         'Person 17 name="Ada" home=link 4 (+3 nodes)\n')
        self.assertIn("Travel to=need 4 (+1 node)\n└─ Eat", self.output("tree", save, "--depth=1"))
        plain = self.call("tree", save, "--node", "2", env={**ENVIRONMENT, "LC_ALL": "C"})
        self.assertEqual(plain.stdout, b'Person 17 (node 1) name="Ada" home=link 4\n'
                         b"`- Travel (node 2) to=need 4\n   `- Walk speed=1.5\n")


class Graphs(ToolTest):
    def rendered(self, lines: list[Line]) -> tuple[dict[str, list[str]], set[tuple[str, ...]]]:
        """The text that Graphviz draws in each box, and its edges."""
        if not shutil.which("dot"):
            self.skipTest("Graphviz is not installed")
        source = self.call("graph", self.pack(lines, "a.tl", "--unchecked"), "--id", "17").stdout
        graph = json.loads(subprocess.check_output(["dot", "-Tjson"], input=source))

        def texts(item: Any) -> list[str]:
            return [step["text"] for step in item.get("_ldraw_", []) if "text" in step]

        boxes = [texts(item) for item in graph["objects"]]
        edges = {(boxes[edge["tail"]][0], boxes[edge["head"]][0], *texts(edge))
                 for edge in graph.get("edges", [])}
        return {box[0]: box[1:] for box in boxes}, edges

    def test_a_graph_holds_the_tree_and_what_it_references(self) -> None:
        boxes, edges = self.rendered([
            node("Car", 3), {"external": 8}, node("Person", 17, car=link(3), age=30),
            node("Eat", depth=1, at=[need(4), need(8), need(9)], who=link(17)),
            node("Cafe", 4, owner=link(5)), node("Person", 5)])
        self.assertEqual(boxes, {"Person 17": ["age = 30"], "Car 3": [], "Cafe 4": [],
                                 "external 8": [], "missing 9": [],
                                 "Eat": ["at = [need 4,need 8,need 9]"]})
        self.assertEqual(edges, {("Person 17", "Eat", "0"), ("Person 17", "Car 3", "car"),
                                 ("Eat", "Cafe 4", "at"), ("Eat", "external 8", "at"),
                                 ("Eat", "missing 9", "at"), ("Eat", "Person 17", "who")})

    def test_nothing_breaks_out_of_a_label(self) -> None:
        nasty = '"]; x -> y; \\N &lt; <b> {a|b}\\'
        boxes, edges = self.rendered([{"class": nasty, "id": 17,
                                       "fields": {nasty: link(17), "v": "a\nb"}}])
        self.assertEqual(boxes, {nasty + " 17": ['v = "a\\nb"']})
        self.assertEqual(edges, {(nasty + " 17", nasty + " 17", nasty)})


if __name__ == "__main__":
    main()
