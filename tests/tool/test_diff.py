"""diff reports each change once, by its path, and nothing else."""

import copy
import random
from typing import Any

from harness import HARBOUR, Line, ToolTest, link, main, need, node, parse_lines


def family(*children: Line) -> list[Line]:
    return [node("Seq", 1)] + [{"depth": 1, **child} for child in children]


class Diff(ToolTest):
    def changes(self, old: list[Line], new: list[Line]) -> list[str]:
        self.pack(old, "a.tl", "--unchecked")
        self.pack(new, "b.tl", "--unchecked")
        return self.output("diff", "a.tl", "b.tl", status=1).splitlines()

    def value_changes(self, old: Any, new: Any) -> list[str]:
        lines = self.changes([node("A", 1, v=old)], [node("A", 1, v=new)])
        return [line.removeprefix("A 1.v") for line in lines]

    def test_a_changed_field_has_its_path(self) -> None:
        def town(progress: float) -> list[Line]:
            return [node("Person", 812), node("Walk", depth=1), node("Wait", depth=1),
                    node("Eat", depth=1, progress=progress)]

        self.assertEqual(self.changes(town(0.25), town(0.5)),
                         ["Person 812 > Eat[2].progress: 0.25 -> 0.5"])
        self.assertEqual(self.report("diff", "a.tl", "b.tl", status=1),
                         [{"change": "changed", "path": "Person 812 > Eat[2].progress", "id": 812,
                           "old": 0.25, "new": 0.5}])
        self.assertEqual(self.output("diff", "-q", "a.tl", "b.tl", status=1), "")

    def test_the_order_of_entities_fields_and_layouts_makes_no_difference(self) -> None:
        self.pack([node("A", 1, x=1, y={"p": 1, "q": 2}), node("Kid", depth=1), node("Loose"),
                   node("B", 2, z=0.5)], "a.tl")
        self.pack([{"layout": {"class": "B", "fields": {"unused": "int", "z": "f32"}}},
                   node("Loose"), node("B", 2, z=0.5), node("A", 1, y={"q": 2, "p": 1}, x=1),
                   node("Kid", depth=1)], "b.tl", "--level", "9")
        self.assertEqual(self.output("diff", "a.tl", "b.tl"), "")
        self.assertEqual(self.report("diff", "a.tl", "b.tl"), [])

    def test_entities_and_fields_are_added_and_removed(self) -> None:
        self.assertEqual(
            self.changes([node("A", 1, x=1), node("B", 2), node("Kid", depth=1)],
                         [node("C", 3, n=link(1)), node("Z", 1, y="new")]),
            ['Z 1 (class): "A" -> "Z"', "Z 1.x: removed 1", 'Z 1.y: added "new"',
             "B 2: removed with 1 descendant", 'C 3: added {"n":link 1}'])

    def test_an_inserted_child_does_not_shift_its_siblings(self) -> None:
        steps = [node("Step", n=n) for n in range(5)]
        self.assertEqual(self.changes(family(*steps), family(node("Step", n=9), *steps[:4])),
                         ['Seq 1 > Step[4]: removed {"n":4}', 'Seq 1 > Step[0]: added {"n":9}'])

    def test_the_order_of_children_and_of_roots_without_ids_matters(self) -> None:
        a, b, c = node("A"), node("B", 7), node("C")
        self.assertEqual(self.changes(family(a, b, c), family(c, a, b)),
                         ["Seq 1 > C[0]: moved from child 2 of Seq 1 to child 0 of Seq 1"])
        self.assertEqual(self.changes([a, c, node("D")], [c, node("D"), a]),
                         ["A[2]: moved from root 0 to root 2"])

    def test_an_entity_that_changes_parent_has_moved(self) -> None:
        sword = node("Sword", 9, 1)
        self.assertEqual(self.changes([node("A", 1), sword, node("B", 2)],
                                      [node("A", 1), node("B", 2), sword]),
                         ["Sword 9: moved from child 0 of A 1 to child 0 of B 2"])
        self.assertEqual(self.changes([node("A", 1), sword], [node("Sword", 9)]),
                         ["A 1: removed", "Sword 9: moved from child 0 of A 1 to root 0"])

    def test_trees_without_ids_are_recognised_by_their_references(self) -> None:
        old = [node("Plan", who=need(n), step=0) for n in (1, 2, 3)]
        new = [node("Plan", who=need(n), step=1) for n in (2, 3)]
        self.assertEqual(self.changes(old, new),
                         ['Plan[0]: removed {"step":0,"who":need 1}', "Plan[0].step: 0 -> 1",
                          "Plan[1].step: 0 -> 1"])

    def test_changes_are_found_inside_values(self) -> None:
        cases: list[tuple[Any, Any, str]] = [
            ({"a": {"b": [1, 2]}}, {"a": {"b": [1, 3]}}, ".a.b[1]: 2 -> 3"),
            ([1, 2, 3], [1, 9, 2, 3], "[1]: added 9"),
            ({"$u8": [0] * 9999}, {"$u8": [0] * 5000 + [7] + [0] * 4998}, "[5000]: 0 -> 7"),
            ({"$struct": {"x": {"$f32": 1}}}, {"$struct": {"x": {"$f32": 2}}}, ".x: 1.0 -> 2.0"),
            ({"$map": [[5, "a"], [6, "b"]]}, {"$map": [[6, "b"], [5, "c"]]}, '[5]: "a" -> "c"'),
            (link(4), link(5), ": link 4 -> link 5"),
            (link(4), need(4), ": link 4 -> need 4"),
            (0.0, -0.0, ": 0.0 -> -0.0"),
            (2**64 - 1, 2**64 - 2, f": {2**64 - 1} -> {2**64 - 2}"),
            ("x" * 500 + "a", "x" * 500 + "b", f': ...{"x" * 24}a" -> ...{"x" * 24}b"'),
        ]
        for old, new, line in cases:
            self.assertEqual(self.value_changes(old, new), [line])

    def test_header_versions_externals_and_slots_are_compared(self) -> None:
        new: list[Line] = copy.deepcopy(HARBOUR)
        new[0]["header"]["title"] = "Port"
        new[2]["slot"] = "body"
        new[1:1] = [{"external": 8}, {"layout": {"class": "Eat", "version": 2}}]
        self.assertEqual(self.changes(HARBOUR, new),
                         ["Eat (version): 0 -> 2", "external 8: added",
                          'header.title: "Harbour town" -> "Port"',
                          'Person 17 > Travel[0] (slot): null -> "body"'])

    def test_bases_and_readiness_are_compared(self) -> None:
        def save(**layout: Any) -> list[Line]:
            return [{"layout": {"class": "A", **layout}}, node("A", 1), node("A", 2)]

        self.assertEqual(self.changes(save(bases={"X": 0, "Y": 1, "Z": 1}),
                                      save(bases={"Z": 1, "Y": 2, "W": 0},
                                           ready_after_children=True)),
                         ["A (ready_after_children): false -> true", "A (base X): removed 0",
                          "A (base Y): 1 -> 2", "A (base W): added 0"])
        self.assertEqual(self.report("diff", "a.tl", "b.tl", status=1)[0]["new"], True)

    def test_scattered_edits_among_equal_siblings_are_each_one_change(self) -> None:
        dice = random.Random(1)
        old = [node("Tile", kind=dice.randrange(3)) for _ in range(2000)]
        new = list(old)
        edited = sorted(dice.sample(range(len(old)), 30))
        for index in edited:
            new[index] = node("Tile", kind=old[index]["fields"]["kind"] + 1)
        self.assertEqual([line.split(":")[0] for line in self.changes(family(*old), family(*new))],
                         [f"Seq 1 > Tile[{index}].kind" for index in edited])

    def test_any_edit_of_a_random_forest_is_noticed(self) -> None:
        dice = random.Random(2)
        for _ in range(40):
            depths = [0]
            for _ in range(12):
                depths.append(dice.randint(1, depths[-1] + 1))
            old = [node(dice.choice("AB"), dice.choice([0, 0, i + 1]), depth, v=dice.randrange(2))
                   for i, depth in enumerate(depths)]
            i, j = dice.sample(range(1, len(old)), 2)
            new = list(old)
            new[i], new[j] = {**old[j], "depth": depths[i]}, {**old[i], "depth": depths[j]}
            if new != old:
                self.assertTrue(self.changes(old, new))

    def test_one_edit_in_a_town_is_one_line(self) -> None:
        self.save_town("town.tl", 1000)
        old = parse_lines(self.output("dump", "town.tl"))
        new = copy.deepcopy(old)
        next(line for line in new[2000:] if line.get("depth") == 2)["fields"]["extra"] = 1
        (line,) = self.changes(old, new)
        self.assertRegex(line, r" > \w+\[\d+\] > \w+\[\d+\]\.extra: added 1$")


if __name__ == "__main__":
    main()
