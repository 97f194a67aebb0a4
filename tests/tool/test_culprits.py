"""What a programmer asks of a broken save, and text as other programs write it."""

import json
import random
import shutil
import subprocess
from typing import Any
from xml.etree import ElementTree

from harness import HARBOUR, TREELINE, Line, ToolTest, as_text, link, main, need, node

BROKEN = [
    {"external": 50},
    node("Person", 1, home=link(9), pet={"$weak-link": 9}, map=need(50)),
    node("Travel", depth=1),
    node("Eat", depth=1, at=[need(9), link(8)]),
    node("Cart", 2, horse=need(3)),
    node("Horse", 3, cart=need(2)),
    node("Rider", 4, horse=need(3)),
    node("Ghost", 1),
]


def random_forest(dice: random.Random) -> list[Line]:
    """Every id is there once, so that only a circle can stop a load."""
    lines = [{"layout": {"class": "Late", "ready_after_children": True}}]
    count, depth = dice.randint(2, 7), -1
    for number in range(1, count + 1):
        depth = dice.randint(0, depth + 1)
        needs = [need(dice.randint(1, count)) for _ in range(dice.choice([0, 0, 0, 1]))]
        lines.append(node(dice.choice(["Late", "Plain"]), number, depth, needs=needs))
    return lines


class References(ToolTest):
    def test_verify_lists_each_fault_and_nothing_that_merely_waits_behind_one(self) -> None:
        save = self.folder / self.pack(BROKEN, "a.tl", "--unchecked")
        for source, piped in (("a.tl", b""), ("-", save.read_bytes())):
            result = self.call("verify", source, "--all", stdin=piped, status=1)
            self.assertEqual(result.stdout.decode().splitlines(), [
                "Person 1.home (node 1): link 9 is missing",
                "Person 1 > Eat[1].at[0] (node 3): need 9 is missing",
                "Person 1 > Eat[1].at[1] (node 3): link 8 is missing",
                "Cart 2.horse (node 4): need 3 is part of a circle",
                "Horse 3.cart (node 5): need 2 is part of a circle",
                "Ghost 1 (node 7): its id is that of node 1 too"])
            self.assertIn(b"6 faults; a load stops at ", result.stderr)
        self.assertEqual(self.report("verify", "a.tl", "--all", status=1)["faults"][1], {
            "status": "missing entity", "path": "Person 1 > Eat[1].at[0]", "node": 3,
            "class": "Eat", "field": "at", "type": "need", "target": 9})

    def test_a_good_save_has_no_faults(self) -> None:
        self.assertEqual(self.report("verify", self.pack(HARBOUR), "--all")["faults"], [])

    def test_what_damage_hides_is_not_called_missing(self) -> None:
        save = self.folder / self.pack(BROKEN, "a.tl", "--unchecked")
        save.write_bytes(save.read_bytes()[:-3])
        report = self.report("verify", "a.tl", "--all", status=1)
        self.assertEqual([fault["node"] for fault in report["faults"]], [4, 5, 7])
        self.assertEqual(report["error"]["status"], "truncated")
        self.assertIn(b"salvage", self.call("verify", "a.tl", "--all", status=1).stderr)
        self.assertFalse(self.report("info", "a.tl")["body_is_readable"])
        self.assertIn(b"unread 9", self.call("graph", "a.tl", "--id", "1", status=1).stdout)

    def test_a_path_leads_into_its_field(self) -> None:
        item = {"$struct": {"none": link(0), "owner": link(9)}}
        pairs = [["a", [link(1), item]], [link(9), {"$tag": [99, link(9)]}], [[1], link(9)]]
        self.pack([node("A", 1, me=link(1), bag={"$map": pairs}, last=link(9))], "a.tl",
                  "--unchecked")
        self.assertEqual([found["path"] for found in self.report("refs", "a.tl", "--to", "9")], [
            'A 1.bag["a"][1].owner', "A 1.bag[key 1]", "A 1.bag[link 9]", "A 1.bag[value 2]",
            "A 1.last"])

    def test_a_circle_is_listed_if_the_loader_meets_one_and_goes_with_its_needs(self) -> None:
        dice = random.Random(7)
        circles = 0
        for _ in range(120):
            lines = random_forest(dice)
            self.pack(lines, "a.tl", "--unchecked")
            command = [TREELINE, "verify", "a.tl", "--all", "--json"]
            result = subprocess.run(command, cwd=self.folder, capture_output=True)
            report = json.loads(result.stdout)
            faults = report["faults"]
            circles += not report["ok"]
            self.assertEqual(not faults, report["ok"], lines)
            for fault in faults:
                lines[fault["node"]]["fields"] = {}
            self.pack(lines, "mended.tl")
        self.assertGreater(circles, 20)

    def test_refs_lists_every_kind_of_reference_even_to_a_missing_entity(self) -> None:
        result = self.call("refs", self.pack(BROKEN, "a.tl", "--unchecked"), "--to", "9")
        self.assertEqual(result.stdout.decode().splitlines(), [
            "Person 1.home (node 1): link 9", "Person 1.pet (node 1): weak-link 9",
            "Person 1 > Eat[1].at[0] (node 3): need 9"])
        self.assertIn(b"entity 9 itself is missing", result.stderr)
        references = self.report("refs", "a.tl", "--to", "3")
        self.assertEqual([found["id"] for found in references], [2, 4])
        self.assertEqual(self.call("refs", "a.tl", "--to", "50").stderr, b"")
        self.assertIn("nothing refers", self.complaint("refs", "a.tl", "--to", "4", status=0))
        self.assertIn("no entity 77", self.complaint("refs", "a.tl", "--to", "77", status=1))
        self.assertIn("--to ID", self.complaint("refs", "a.tl", status=2))

    def test_a_long_path_loses_its_middle(self) -> None:
        chain = [node("Top", 1)] + [node("N", depth=i, up=link(1)) for i in range(1, 500)]
        last = self.output("refs", self.pack(chain), "--to", "1").splitlines()[-1]
        self.assertEqual(last, "Top 1 > ..." + " > N[0]" * 8 + ".up (node 500): link 1")

    def test_a_node_is_drawn_under_its_ancestors(self) -> None:
        piped = (self.folder / self.pack(HARBOUR)).read_bytes()
        self.assertEqual(self.call("tree", "-", "--node", "3", stdin=piped).stdout.decode(),
                         'Person 17 (node 1) name="Ada" home=link 4\n'
                         "└─ Travel (node 2) to=need 4\n"
                         "   └─ Walk (node 3) speed=1.5\n")

    def test_external_ids_are_mentioned(self) -> None:
        self.pack([{"external": id} for id in range(50, 57)] + [node("Tree", on=need(52))])
        self.assertRegex(self.output("info", "a.tl"), "external ids +50, 51, 52, 53, 54 and 2 more")
        self.assertIn("is external", self.complaint("tree", "a.tl", "--id", "50", status=1))
        self.assertIn("7 external ids: 50, ", self.output("stats", "a.tl"))
        self.assertIn("7 external ids", self.output("verify", "a.tl"))
        for command in ("info", "stats", "verify"):
            self.assertEqual(self.report(command, "a.tl")["externals"], 7)
            self.assertNotIn("external", self.output(command, self.pack(HARBOUR, "b.tl")))


class Renumbering(ToolTest):
    def warning(self, older: list[Line], newer: list[Line]) -> str:
        return self.complaint("diff", self.pack(older), self.pack(newer, "b.tl"), status=1)

    @staticmethod
    def numbered(people: list[dict[str, Any]]) -> list[Line]:
        return [node("Person", i + 1, friend=link(i or 1), **own) for i, own in enumerate(people)]

    def test_a_deletion_under_automatic_ids_is_recognised(self) -> None:
        dice = random.Random(1)
        named: list[dict[str, Any]] = [
            {"name": f"p{i}", "hunger": dice.random()} for i in range(300)]
        played = [{**person, "hunger": dice.random()} for person in named]
        alike = [{"mood": dice.randrange(3)} for _ in range(300)]
        for before, after in ((named, named), (named, played), (alike, alike)):
            fewer = after[:5] + after[6:]
            self.assertRegex(self.warning(self.numbered(before), self.numbered(fewer)),
                             r"renumbered: Person \d+ is now \d+")

    def test_play_under_stable_ids_is_not(self) -> None:
        dice = random.Random(2)
        for moods in (2, 10, 300):
            before, after = ([{"mood": dice.randrange(moods)} for _ in range(300)] for _ in "ab")
            self.assertEqual(self.warning(self.numbered(before), self.numbered(after)), "")
        people = self.numbered([{"name": f"p{i}"} for i in range(300)])
        self.assertEqual(self.warning(people, people[:-40]), "")


class ForeignText(ToolTest):
    def test_whole_numbers_may_have_a_point_or_an_exponent(self) -> None:
        self.pack('{"class": "A", "id": 17.0, "depth": 0.0, "fields": {"v": {"$link": 1.20e2}}}\n'
                  '{"class": "A", "id": 1200e-1, "depth": 1.00}\n'
                  '{"class": "A", "id": 9007199254740991.0}')
        self.assert_same(self.dump("a.tl"),
                         [node("A", 17, v=link(120)), node("A", 120, 1), node("A", 2**53 - 1)])

    def test_one_array_packs_as_its_items_do(self) -> None:
        plain = self.decompressed(self.pack(as_text(HARBOUR)))
        for indent in (None, 2):
            packed = self.pack(json.dumps(HARBOUR, indent=indent))
            self.assertEqual(self.decompressed(packed), plain)

    def test_the_first_six_tags_hold_what_the_rfc_says(self) -> None:
        big = {"$tag": [2, {"$bytes": "AQ=="}]}
        good: list[Any] = [
            [0, "2024-02-29T23:59:60.25+01:30"], [0, "2013-03-21T20:04:00Z"], [1, -1], [1, 0.5],
            [1, {"$cbor": "3bffffffffffffffff"}], [3, {"$bytes": ""}], [4, [-2, 27315]],
            [5, [1, big]], [6, link(0)]]
        bad: list[Any] = [
            [0, 1], [0, "today"], [0, "2023-02-29T00:00:00Z"], [0, "2013-03-21T20:04:00"],
            [0, "2013-03-21T24:04:00Z"], [1, "1"], [1, link(0)], [2, "AQ=="], [3, {"$name": "n"}],
            [4, [1]], [4, [1.5, 1]], [5, [big, 1]], [5, [1, {"$tag": [2, 1]}]],
            [9, [{"$tag": [1, None]}]]]
        self.pack([node("A", v=[{"$tag": pair} for pair in good] + [{"$cbor": "81c100"}])])
        for value in [{"$tag": pair} for pair in bad] + [{"$cbor": "a10181c160"}]:
            with self.subTest(value):
                text = as_text([node("A", v=value)])
                message = self.complaint("pack", "-", "-o", "b.tl", stdin=text.encode(), status=1)
                self.assertRegex(message, "line 1: tag [0-5] must hold")
                self.pack(text, "b.tl", "--unchecked")

    def test_no_label_spoils_the_svg(self) -> None:
        if not shutil.which("dot"):
            self.skipTest("Graphviz is not installed")
        odd = "\ufffe\uffff<&"
        self.pack([{"class": odd, "id": 1, "fields": {odd: odd, "to" + odd: link(1)}}])
        drawing = self.call("graph", "a.tl", "--id", "1").stdout
        svg = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=drawing))
        self.assertIn("\\ufffe\\uffff<& 1", "".join(svg.itertext()))


if __name__ == "__main__":
    main()
