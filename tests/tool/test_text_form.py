"""What pack takes, and that dump then pack loses nothing."""

import base64
import json
import random
import shutil
import struct
import subprocess
from typing import Any

from harness import HARBOUR, Line, ToolTest, as_text, link, main, need, node, parse_lines

# Each value as dump prints it, and the CBOR that the save must hold for it.
EXACT_VALUES: list[tuple[Any, str]] = [
    (2**64 - 1, "1bffffffffffffffff"),
    (-2**63, "3b7fffffffffffffff"),
    ({"$cbor": "3bffffffffffffffff"}, "3bffffffffffffffff"),
    (-0.0, "fb8000000000000000"),
    (1.0, "fb3ff0000000000000"),
    (5e-324, "fb0000000000000001"),
    (1.7976931348623157e308, "fb7fefffffffffffff"),
    ({"$f64": "nan"}, "fb7ff8000000000000"),
    ({"$f64": "0xfff0000000000123"}, "fbfff0000000000123"),
    ({"$f64": "-inf"}, "fbfff0000000000000"),
    ({"$f32": 0.1}, "fa3dcccccd"),
    ({"$f32": -0.0}, "fa80000000"),
    ({"$f32": "0x7f800001"}, "fa7f800001"),
    ({"$f16": 1.5}, "f93e00"),
    ({"$f16": "inf"}, "f97c00"),
    ({"$bytes": "AP8Q"}, "4300ff10"),
    ({"$bytes": "/w=="}, "41ff"),
    ("a\0\x1b\x7f\u009b\U0001f600", "6a61001b7fc29bf09f9880"),
    ({"$map": [[1, "one"], [[], None]]}, "a201636f6e6580f6"),
    ({"$map": [["k", 1], ["k", 2]]}, "a2616b01616b02"),
    ({"$map": [["$link", 4]]}, "a165246c696e6b04"),
    ({"$map": [["$lnk", 4]]}, "a164246c6e6b04"),
    ({"$ref": "#", "$$x": 1}, "a2642472656661236324247801"),
    ({"$tag": [1, 5]}, "c105"),
    ({"$undefined": None}, "f7"),
    ({"$u16": [1, 65535]}, "d845440100ffff"),
    ({"$i8": [-128, 127]}, "d84842807f"),
    ({"$i64": [-2**63]}, "d84f480000000000000080"),
    ({"$f32": [0.5, "0x7fa00001"]}, "d855480000003f0100a07f"),
]

HEADER = {
    "game": "town", "save_version": 2**32 - 1, "kind": 2, "build": 2**64 - 1, "title": "Häfen",
    "date": -5, "play_time": 7509, "map": "coast", "entity_count": 3,
    "dependencies": [{"name": "trams", "version": "1.2"}, {"name": "coast", "version": ""}],
    "fields": {"money": {"$f32": 1.5}}, "restart": None,
    "thumbnail": base64.b64encode(bytes(range(256))).decode(),
}

TYPED: list[Line] = [
    {"layout": {"class": "Car", "version": 3, "ready_after_children": True,
                "bases": {"Thing": 2},
                "fields": {"fuel": "f32", "paint": "name", "doors": "uint", "owner": "weak-link"}}},
    node("Car", 1, fuel=0.1, paint="red", doors=4, owner={"$weak-link": 9}),
    node("Car", 2, paint="blue"),
]


def random_value(dice: random.Random, depth: int = 0) -> Any:
    def several() -> list[Any]:
        return [random_value(dice, depth + 1) for _ in range(dice.randrange(4))]

    kind = dice.randrange(9 if depth < 3 else 5)
    if kind < 2:
        return dice.choice(EXACT_VALUES)[0]
    if kind == 2:
        return {"$name": f"name{dice.randrange(40)}"}
    if kind == 3:
        return {dice.choice(["$link", "$need", "$weak-link", "$weak-need"]): dice.randrange(50)}
    if kind == 4:
        return dice.choice([None, True, "text", dice.randrange(-999, 999), dice.random()])
    if kind == 5:
        return several()
    if kind == 6:
        return {"$map": [[i, value] for i, value in enumerate([None, *several()])]}
    members = {f"key{dice.randrange(9)}": value for value in several()}
    return members if kind == 7 else {"$struct": members}


def random_lines(seed: int, count: int) -> list[Line]:
    dice = random.Random(seed)
    lines: list[Line] = []
    depth = -1
    for number in range(1, count):
        if dice.random() < 0.02:
            lines.append({"external": 10**6 + number})
        depth = dice.randrange(depth + 2)
        line = node(dice.choice("ABC"), dice.choice([0, number]), depth)
        if depth > 0 and dice.random() < 0.2:
            line["slot"] = f"slot{dice.randrange(5)}"
        line["fields"] = {name: random_value(dice) for name in dice.sample("abcd", 2)}
        lines.append(line)
    return lines


def as_typed(line: Line) -> Line:
    """A field that holds just a name or a finite f32 gets that type, and prints without a form."""
    def bare(value: Any) -> Any:
        if isinstance(value, dict) and isinstance(value.get("$f32"), float):
            return value["$f32"]
        return value.get("$name", value) if isinstance(value, dict) else value

    if "fields" not in line:
        return line
    return {**line, "fields": {name: bare(value) for name, value in line["fields"].items()}}


class Losslessness(ToolTest):
    def test_every_kind_of_value_keeps_its_bytes(self) -> None:
        lines = [node("Value", v=["mark", value]) for value, _ in EXACT_VALUES]
        save = self.pack(lines)
        stored = self.decompressed(save).hex()
        for value, cbor in EXACT_VALUES:
            self.assertIn("82646d61726b" + cbor, stored, value)
        self.assert_same(self.dump(save), lines)
        self.assert_lossless(save)

    def test_the_whole_header_survives(self) -> None:
        save = self.pack([{"header": HEADER}, node("A")])
        self.assert_same(self.dump(save)[0], {"header": HEADER})
        self.assert_lossless(save)

    def test_layouts_survive_and_type_the_fields(self) -> None:
        save = self.pack(TYPED)
        self.assert_same(parse_lines(self.output("dump", save)), TYPED)
        self.assertIn(bytes.fromhex("fa3dcccccd"), self.decompressed(save))

    def test_random_files_dump_back_equal_and_pack_to_the_same_bytes(self) -> None:
        for seed in range(3):
            lines = random_lines(seed, 2500)
            save = self.pack(lines, "a.tl", "--unchecked")
            self.assert_same(self.dump(save), [as_typed(line) for line in lines])
            self.assert_lossless(save)
            self.call("repack", save, "-o", "b.tl", "--unchecked")
            self.assertTrue(self.decompressed("b.tl") == self.decompressed(save))

    def test_floats_print_as_decimals_that_give_the_same_bits(self) -> None:
        dice = random.Random(1)
        everyday = [round(dice.uniform(-1, 1) * 10**dice.randrange(-5, 16), dice.randrange(18))
                    for _ in range(5000)]
        for form, code, size in [("$f16", ">e", 2), ("$f32", ">f", 4), ("$f64", ">d", 8)]:
            patterns = [dice.randbytes(size) for _ in range(5000)]
            patterns += [struct.pack(code, x) for x in everyday if size > 2]
            save = self.pack([node("A", v=[{form: "0x" + bits.hex()} for bits in patterns])])
            for bits, value in zip(patterns, self.dump(save)[0]["fields"]["v"]):
                number = value[form] if isinstance(value, dict) else value
                if isinstance(number, float):
                    self.assertEqual(struct.pack(code, number), bits)
            self.assert_lossless(save)

    def test_a_town_packs_to_the_same_dump_and_loads_the_same(self) -> None:
        checksum = self.save_town("town.tl", 2000)
        text = self.call("dump", "town.tl").stdout
        self.pack(text, "packed.tl")
        self.assertTrue(self.call("dump", "packed.tl").stdout == text)
        self.assertEqual(self.town("load", "packed.tl"), checksum)
        self.assert_lossless("packed.tl")

    def test_a_town_without_its_layout_lines_loads_the_same(self) -> None:
        checksum = self.save_town("town.tl", 500)
        self.pack(self.output("dump", "town.tl", "--no-layouts"))
        self.assertEqual(self.town("load", "a.tl"), checksum)

    def test_an_empty_text_is_an_empty_save(self) -> None:
        self.assertEqual(self.report("verify", self.pack(""))["nodes"], 0)
        self.assertEqual(self.dump("a.tl"), [{"header": {}}])


class Edits(ToolTest):
    def test_a_node_that_outgrows_its_layout_keeps_the_rest_of_it(self) -> None:
        save = self.pack(TYPED + [node("Car", 3, wings=2, doors=-1, fuel=7), node("Car", 4)])
        lines = parse_lines(self.output("dump", save))
        self.assertEqual(lines[3]["layout"]["version"], 3)
        self.assertEqual(lines[3]["layout"]["fields"]["fuel"], "f32")
        self.assert_same(lines[4], node("Car", 3, fuel=7.0, doors=-1, wings=2))
        self.assert_same(lines[5:], [TYPED[0], node("Car", 4)])

    def test_ids_may_be_quoted(self) -> None:
        big = 2**64 - 1
        lines = [node("A", big, to=link(big))]
        quoted = self.dump(self.pack(lines), "--quote-ids")
        self.assertEqual(quoted, [{"class": "A", "id": str(big),
                                   "fields": {"to": {"$link": str(big)}}}])
        self.assert_same(self.dump(self.pack(quoted)), lines)

    def assert_survives_jq(self, save: str) -> None:
        if not shutil.which("jq"):
            self.skipTest("jq is not installed")
        text = self.call("dump", save, "--quote-ids").stdout
        self.pack(subprocess.check_output(["jq", "."], input=text), "jq.tl")
        self.assertEqual(self.output("dump", "jq.tl"), self.output("dump", save))

    def test_quoting_takes_every_number_through_jq(self) -> None:
        big = 2**53 + 1
        values = [big, -big, 2**53, -2**53, 10**15, 10**17, 2**64 - 1, -2**63, 1.0, 1.2345678e22,
                  {"$u64": [1, big]}, {"$i64": [-big, big]}, {"$tag": [big, big]},
                  {"$map": [[big, big]]}, {"$int": "5"}, str(big)]
        save = self.pack([
            {"header": {"build": big, "date": -big, "play_time": big, "entity_count": big,
                        "fields": {"seed": big}, "restart": big}},
            {"layout": {"class": "A", "fields": {"i": "int", "u": "uint", "f": "f64"}}},
            node("A", big, i=-big, u=2**64 - 1, f=2.0, all=values),
            *(node("A", v=value) for value in values)])
        self.assert_same(self.dump(save, "--quote-ids")[1]["fields"]["all"][:3],
                         [{"$int": str(big)}, {"$int": str(-big)}, 2**53])
        self.assert_survives_jq(save)

    def test_a_town_goes_through_jq_unchanged(self) -> None:
        self.save_town("town.tl", 100)
        self.assert_survives_jq("town.tl")

    def test_f32s_that_jq_spells_as_integers_are_taken(self) -> None:
        dice = random.Random(3)
        sizes = [dice.uniform(-1, 1) * 2.0**power for power in range(20, 127) for _ in range(9)]
        self.assert_survives_jq(self.pack([
            {"layout": {"class": "A", "fields": {"v": "f32"}}},
            *(node("A", v=size, w=[{"$f32": size}]) for size in [*sizes, -0.0, 2**24, 2**100])]))

    def test_an_integer_that_a_float_cannot_hold_is_refused(self) -> None:
        layout = {"layout": {"class": "A", "fields": {"v": "f32"}}}
        for value in [2**24 + 1, -2**24 - 1, 2**60 + 1, {"$f32": [2**24 + 1]}, {"$f16": 2049}]:
            text = as_text([layout, node("A", v=value)]).encode()
            self.assertRegex(self.complaint("pack", "-", "-o", "a.tl", status=1, stdin=text),
                             "line 2: an f.. cannot hold the integer")
        self.assert_same(self.dump(self.pack([layout, node("A", v=2.0**24 + 1)])),
                         [node("A", v=2.0**24)])

    def test_an_f64_takes_only_integers_that_it_holds_or_prints_as(self) -> None:
        layout = {"layout": {"class": "A", "fields": {"v": "f64"}}}
        for value in [2**53 + 1, -2**53 - 1, 10**17 + 10, 2**200 + 1, {"$f64": [2**63 - 1]}]:
            text = as_text([layout, node("A", v=value)]).encode()
            self.assertIn("line 2: an f64 cannot hold the integer",
                          self.complaint("pack", "-", "-o", "a.tl", status=1, stdin=text))
        for value in [2**53, -2**60, 2**1023, 1152921504606847000, 10**23]:
            self.assertEqual(self.dump(self.pack([layout, node("A", v=value)])),
                             [node("A", v=float(value))])
        dice = random.Random(4)
        self.assert_survives_jq(self.pack([layout, *(
            node("A", v=factor * 2.0**power)
            for power in range(50, 120) for factor in (1, dice.uniform(-1, 1)))]))

    def test_text_is_taken_as_people_save_it(self) -> None:
        lines = HARBOUR + [node("Sign", text="é\U0001f600" * 20000)]
        plain = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        windows = "\ufeff" + plain.replace("\n", "\r\n")
        variants = {
            "mark and CRLF": windows.encode(),
            "joined files": plain.replace("\n", "\n\ufeff").encode(),
            "blank lines": ("\n \t\n" + plain.replace("\n", "\n\n")).encode(),
            "no final newline": plain.rstrip().encode(),
            "keys in any order": as_text(dict(reversed(line.items())) for line in lines).encode(),
            "spread by jq": "\n".join(json.dumps(line, indent=2) for line in lines).encode(),
            "PowerShell": windows.encode("utf-16-le"),
            "big-endian": windows.encode("utf-16-be"),
            "UTF-16 without a mark": plain.encode("utf-16-le"),
            "UTF-32": windows.encode("utf-32-le"),
        }
        expected = self.decompressed(self.pack(plain))
        for name, text in variants.items():
            with self.subTest(name):
                self.assertTrue(self.decompressed(self.pack(text)) == expected)


class Filters(ToolTest):
    def test_dump_filters_by_class_and_by_id(self) -> None:
        save = self.pack(HARBOUR)
        self.assertEqual(self.dump(save, "--class", "Eat", "--class", "Walk"), HARBOUR[3:5])
        self.assertEqual(self.dump(save, "--id", "17", "--id", "4"), [HARBOUR[1], HARBOUR[5]])
        self.assertEqual(self.dump(save, "--id", "17", "--class", "Restaurant"), [])

    def test_subtrees_become_roots(self) -> None:
        self.assertEqual(self.dump(self.pack(HARBOUR), "--class", "Travel", "--subtrees"),
                         [node("Travel", to=need(4)), node("Walk", depth=1, speed=1.5)])


if __name__ == "__main__":
    main()
