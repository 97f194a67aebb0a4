"""A town that is dumped, edited and packed again."""

import json
import unittest
from typing import Any

from programs import ORDERS, ProgramTest

Node = dict[str, Any]


def first(nodes: list[Node], class_name: str) -> Node:
    return next(node for node in nodes if node["class"] == class_name)


def outline(nodes: list[Node]) -> list[tuple[str, int, int]]:
    return [(node["class"], node.get("depth", 0), node.get("id", 0)) for node in nodes]


def add_mod(nodes: list[Node]) -> list[Node]:
    """Reverses all fields, and adds new fields and classes, with references to and from them."""
    person = first(nodes, "Person")["id"]
    edited: list[Node] = [{"class": "Weather", "fields": {"wind": 3}}]
    for number, node in enumerate(nodes):
        node = {**node, "fields": dict(reversed(node.get("fields", {}).items()))}
        edited.append(node)
        if node["class"] == "Person" and number % 2:
            node["fields"] = {"nickname": f"No. {number}", **node["fields"], "pet": {"$link": 1}}
        elif node["class"] == "Eat":
            node["fields"]["tips"] = [1, {"for": {"$link": person}}]
            edited.append({"class": "Burp", "depth": node["depth"], "fields": {"volume": 11}})
        elif node["class"] == "Car":
            edited.append({"class": "Sticker", "depth": 1, "fields": {"text": "Ahoy"}})
            edited.append({"class": "Gull", "id": 100 + number, "fields": {"on": {"$need": 1}}})
    return [*edited, {"class": "Dog", "id": 1, "fields": {"owner": {"$need": person}}},
            {"class": "Fetch", "depth": 1, "fields": {"sticks": 2}}]


class Edits(ProgramTest):
    def dump(self, name: str) -> list[Node]:
        """The nodes alone, without the header and the layouts."""
        lines = map(json.loads, self.call(f"treeline dump {name}").splitlines())
        return [line for line in lines if "class" in line]

    def pack(self, lines: list[Node], name: str = "edited.tl") -> None:
        self.call(f"treeline pack - -o {name}",
                  given="".join(json.dumps(line) + "\n" for line in lines).encode())

    def test_dump_and_pack_lose_nothing(self) -> None:
        checksum = self.checksum("town save a.tl --entities 300")
        self.call("treeline verify a.tl")
        self.call("treeline pack - -o b.tl", given=self.call("treeline dump a.tl").encode())
        self.assertEqual(self.checksum("town load b.tl --save c.tl"), checksum)
        self.assertEqual(self.read("c.tl"), self.read("a.tl"))

    def test_additions_leave_the_checksum_and_are_written_back_in_place(self) -> None:
        for order in ORDERS:
            with self.subTest(order):
                checksum = self.checksum(f"town save a.tl --entities 300 --order {order}")
                edited = add_mod(self.dump("a.tl"))
                self.pack(edited)
                self.assertEqual(self.checksum("town load edited.tl --save b.tl"), checksum)
                written = self.dump("b.tl")
                self.assertEqual(outline(written), outline(edited))
                for after, before in zip(written, edited):
                    self.assertEqual(after.get("fields", {}), before["fields"])
                self.assertEqual(self.checksum("town load b.tl --save c.tl"), checksum)
                self.assertEqual(self.read("c.tl"), self.read("b.tl"))

    def test_additions_to_the_header_are_written_back(self) -> None:
        self.call("town save a.tl --entities 50")
        usual = json.loads(self.call("treeline info a.tl --json"))
        added = {"title": "Gull Bay", "dependencies": [{"name": "gulls", "version": "2"}],
                 "fields": {"gulls": [1, 2]}, "restart": "pier"}
        self.pack([{"header": {**added, "entity_count": 1}}, *self.dump("a.tl")])
        self.call("town load edited.tl --save b.tl")
        self.assertEqual(json.loads(self.call("treeline info b.tl --json")), {**usual, **added})

    def test_wrong_count_in_the_header_does_no_harm(self) -> None:
        checksum = self.checksum("town save a.tl --entities 300")
        for count in (1, 2**63):
            self.pack([{"header": {"entity_count": count}}, *self.dump("a.tl")])
            self.assertEqual(self.checksum("town load edited.tl"), checksum)

    def test_nodes_without_fields_load_and_save(self) -> None:
        self.call("town save a.tl --entities 50")
        bare: list[Node] = [{**node, "fields": {}} for node in self.dump("a.tl")]
        self.pack(bare)
        self.assertEqual(self.checksum("town load edited.tl --save b.tl"),
                         self.checksum("town load b.tl"))
        self.assertEqual(outline(self.dump("b.tl")), outline(bare))

    def test_what_the_town_cannot_hold_is_refused(self) -> None:
        refusals: dict[str, list[Node]] = {
            "only one Clock": [{"class": "Clock"}],
            "must be part of a plan": [{"class": "Rest"}],
            "only an activity can have children": [{"class": "Car"}, {"class": "Rest", "depth": 1}],
            "Car": [{"class": "Workday"}, {"class": "Car", "depth": 1}],
            "age": [{"class": "Person", "fields": {"age": 256}}],
            "name": [{"class": "Person", "fields": {"name": "A" * 24}}],
            "castle": [{"class": "Building", "fields": {"use": "castle"}}],
            "Activity": [{"class": "Workday"}, {"class": "Activity", "depth": 1}],
        }
        for complaint, nodes in refusals.items():
            with self.subTest(complaint):
                self.pack([{"class": "Clock"}, *nodes])
                self.assertIn(complaint, self.call("town load edited.tl", 1))


if __name__ == "__main__":
    unittest.main()
