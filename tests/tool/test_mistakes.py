"""Bad text, bad saves and bad command lines each get their cause, place and exit status."""

import json
import os

from harness import HARBOUR, ToolTest, as_text, link, main, need, node


def field(value: str) -> str:
    return '{"class": "A", "fields": {"v": %s}}' % value


BAD_LINES = [
    ('{"clas": "A"}', 'unknown key "clas" in a line; did you mean "class"?'),
    ('{"class": "A", "feilds": {}}', 'did you mean "fields"?'),
    ('{"class": "A", "name": "Ada"}', "its keys are class, id, depth, slot, fields"),
    ('{"id": 5}', 'needs a "class"'),
    ('{"class": 5}', '"class" must be a string, not 5'),
    ('{"class": "A\\u0000"}', "cannot hold \\u0000"),
    ('{"class": "A", "depth": 2}', "depth jumps from 0 to 2"),
    ('{"class": "A", "depth": -1}', "-1 is out of range"),
    ('{"class": "A", "id": 18446744073709551616}', "out of range"),
    ('{"class": "A", "id": 1.5}', '"id" must be an integer, not 1.5'),
    ('{"class": "A", "class": "B"}', 'the key "class" is repeated'),
    ('{"class": "A", "fields": []}', "must be an object, not an array"),
    ('{"class": "A",}', 'not JSON near `{"class": "A",}`'),
    ('{"class": "A", "depth": null}', "not null"),
    (field("NaN"), '{"$f64": "nan"}'),
    ('{"class": "A"},', "not JSON"),
    ('{"class": "A"} tru', "not JSON"),
    ('{"class": "A"} "open', "not JSON"),
    ('{"class": "A"', "ends before"),
    ('[[{"class": "A"}]]', "not an array"),
    ('[{"class": "A"}', "ends before"),
    ('[{"class": "A"}, {"clas": "A"}]', "(item 2 of the array)"),
    ('{"class": "A", "id": 17.000000000000000001}', "must be an integer"),
    ('{"class": "A", "id": 175e-1}', "must be an integer"),
    ('{"class": "A", "id": 9007199254740992.0}', "may have been rounded"),
    ('{"class": "A", "depth": -1.0}', "out of range"),
    ("7", "must be an object"),
    ('{"header": {}}', "header must come first"),
    ('{"external": 0}', "must be an id"),
    ('{"layout": {"class": "A", "fields": {"v": "float"}}}', 'not "float"'),
    (field("18446744073709551616"), "out of range"),
    (field("-9223372036854775809"), "out of range"),
    (field("1e999"), "out of range for an f64"),
    (field('{"$f32": 1e39}'), "out of range for an f32"),
    (field('{"$int": "12a"}'), "must be an integer"),
    (field('{"$int": null}'), "must be an integer"),
    (field('{"$int": "18446744073709551616"}'), "out of range"),
    (field('{"$f16": 65520}'), "out of range for an f16"),
    (field('{"$u8": [256]}'), "from 0 to 255"),
    (field('{"$i8": [-129]}'), "from -128 to 127"),
    (field('{"$link": -4}'), "out of range"),
    (field('{"$link": "Ada"}'), "$link must be an integer"),
    (field('{"$lnik": 4}'), 'did you mean "$link"?'),
    (field('{"$need": 4, "x": 1}'), "must be the only key"),
    (field('{"$bytes": "a!"}'), "must be base64"),
    (field('{"$map": [[1]]}'), "[key, value]"),
    (field('{"$tag": [1]}'), "[number, value]"),
    (field('{"$cbor": "f0"}'), "simple value"),
    (field('{"k": 1, "k": 2}'), 'the key "k" is repeated'),
    (field("{%s}" % ",".join(f'"k{i % 40}": 0' for i in range(41))), '"k0" is repeated'),
    (field('"\\ud800"'), "half a surrogate pair"),
    (field('"\\ud800\\u0041"'), "half a surrogate pair"),
    (field('"\\udc00"'), "half a surrogate pair"),
    (field('"caf\udce9"'), "UTF-8"),
    (field('"\udcc0\udc80"'), "UTF-8"),
    (field("[" * 300 + "]" * 300), "nests more than 256"),
    (field("[" * 100000), "nest too deeply"),
]

UNSOUND = {
    "missing": ([node("A", 1, x=need(2)), node("B", 2, y=need(3))], ["B 2", "3", "missing"]),
    "missing link": ([node("A", 1, x=link(7))], ["A 1", "7", "missing"]),
    "duplicate": ([node("A", 5), node("B", 5)], ["B 5", "id"]),
    "circle": ([node("A", 1, x=need(2)), node("B", 2, y=need(1))], ["A 1", "B 2", "circle"]),
}

READERS = [["verify"], ["dump"], ["tree"], ["stats"], ["graph", "--id", "17"],
           ["repack", "-o", "out.tl"], ["repack", "-o", "out.tl", "--needs-first"]]


class BadText(ToolTest):
    def refusal(self, text: bytes) -> str:
        (self.folder / "old.tl").write_bytes(b"precious")
        message = self.complaint("pack", "-", "-o", "old.tl", status=1, stdin=text)
        self.assertEqual((self.folder / "old.tl").read_bytes(), b"precious")
        self.assertEqual(os.listdir(self.folder), ["old.tl"])
        return message

    def test_a_mistake_names_its_line_and_cause_and_leaves_the_output_alone(self) -> None:
        for line, cause in BAD_LINES:
            with self.subTest(line[:60]):
                text = '{"class": "Root"}\n\n' + line
                message = self.refusal(text.encode(errors="surrogateescape"))
                self.assertIn("line 3: ", message)
                self.assertIn(cause, message)

    def test_a_mistake_in_a_spread_object_names_its_own_line(self) -> None:
        text = json.dumps({"class": "A", "fields": {"a": 1, "b": 2**70}}, indent=2)
        self.assertIn("line 5: ", self.refusal(text.encode("utf-16")))

    def test_mistakes_in_the_header_are_named(self) -> None:
        for header, cause in [({"titel": "x"}, '"title"'), ({"kind": 2**32}, "out of range"),
                              ({"fields": link(4)}, "reference"), ({"date": "today"}, "seconds")]:
            self.assertRegex(self.refusal(as_text([{"header": header}]).encode()),
                             "line 1: .*" + cause)

    def test_a_dump_that_failed_cannot_replace_a_save(self) -> None:
        self.assertIn("no text", self.refusal(b"\n"))
        text = as_text([node("Filler", text="x" * 50)] * 3000).encode()
        save = self.call("pack", "-", "-o", "-", stdin=text).stdout
        partial = self.call("dump", "-", stdin=save[:-9], status=1).stdout
        self.assertIn("failed here", self.refusal(partial))

    def test_a_first_node_must_be_a_root(self) -> None:
        self.assertRegex(self.refusal(b'{"class": "A", "depth": 1}'), "line 1: .*root")

    def test_broken_utf16_is_named(self) -> None:
        self.assertIn("line 2: the text is not valid UTF-16",
                      self.refusal('{"class": "A"}\n'.encode("utf-16") + b"x"))

    def test_a_save_is_not_mistaken_for_text(self) -> None:
        save = self.call("pack", "-", "-o", "-", stdin=as_text(HARBOUR).encode()).stdout
        self.assertIn("binary save", self.refusal(save))

    def test_a_late_check_finds_the_line_of_its_node(self) -> None:
        filler = as_text([node("Filler", text="x" * 50)] * 3000).replace("\n", "\n\n")
        for bad in [node("Bad", to=need(99)), node("Bad", 1)]:
            text = as_text([node("First", 1)]) + filler + as_text([bad]) + filler
            self.assertRegex(self.refusal(text.encode()), "line 6002: .*Bad")


class BadSaves(ToolTest):
    def test_pack_refuses_what_verify_would(self) -> None:
        for name, (lines, words) in UNSOUND.items():
            with self.subTest(name):
                self.complaint("pack", "-", "-o", "a.tl", status=1, stdin=as_text(lines).encode())
                message = self.complaint("verify", self.pack(lines, "a.tl", "--unchecked"),
                                         status=1)
                for word in words:
                    self.assertIn(word, message)

    def test_verify_prints_the_chain_of_waits(self) -> None:
        lines = [node("Eat", 11, at=need(22)), node("Cafe", 22, chef=need(33)),
                 node("Chef", 33, hat=need(44))]
        message = self.complaint("verify", self.pack(lines, "a.tl", "--unchecked"), status=1)
        self.assertRegex(message, "Chef 33.*44 is missing.*Cafe 22.*Eat 11")
        report = self.report("verify", "a.tl", status=1)
        self.assertFalse(report["ok"])
        self.assertIn(report["error"]["message"], message)

    def test_every_command_says_what_is_wrong_with_a_file(self) -> None:
        good = (self.folder / self.pack(HARBOUR)).read_bytes()
        flipped = good.replace(b"Ada", b"Ade")
        self.assertNotEqual(flipped, good)
        for content, cause in [(good[:-9], "cut|truncat"), (flipped, "damaged|checksum"),
                               (b"\x89PNG" + bytes(99), "not a Treeline")]:
            (self.folder / "bad.tl").write_bytes(content)
            for command in READERS:
                self.assertRegex(self.complaint(*command, "bad.tl", status=1),
                                 f"bad.tl: .*({cause})")
            self.assertRegex(self.complaint("diff", "a.tl", "bad.tl", status=2), cause)
            self.assertFalse((self.folder / "out.tl").exists())

    def test_an_id_that_is_not_there_is_an_error(self) -> None:
        for command in ["tree", "graph", "dump"]:
            self.assertIn("no entity 5",
                          self.complaint(command, self.pack(HARBOUR), "--id", "5", status=1))

    def test_a_class_that_is_not_there_is_an_error(self) -> None:
        self.assertIn("no node of class Eet", self.complaint(
            "dump", self.pack(HARBOUR), "--class", "Walk", "--class", "Eet", status=1))


class Trouble(ToolTest):
    def test_a_file_that_cannot_be_read_is_trouble(self) -> None:
        for command in READERS + [["info"], ["pack", "-o", "x"], ["salvage", "-o", "x"]]:
            self.assertIn("gone: No such file", self.complaint(*command, "gone", status=2))
            self.assertIn("directory", self.complaint(*command, ".", status=2))
        self.assertIn("gone: No such file", self.complaint("ls", "gone", status=2))

    def test_a_file_that_cannot_be_written_is_trouble(self) -> None:
        self.assertIn("gone/a.tl", self.complaint("pack", "-", "-o", "gone/a.tl", status=2,
                                                  stdin=as_text(HARBOUR).encode()))

    def test_a_full_disk_is_trouble(self) -> None:
        if not os.path.exists("/dev/full"):
            self.skipTest("there is no /dev/full")
        with open("/dev/full", "wb") as full:
            result = self.call("dump", self.pack(HARBOUR), stdout=full, status=2)
        self.assertIn(b"No space left", result.stderr)

    def test_wrong_usage_says_what_to_type(self) -> None:
        for line, advice in [("", "Usage"), ("verfy a", 'did you mean "verify"'),
                             ("verify", "needs a path"), ("verify a b", "too many"),
                             ("verify a --fast", "no option --fast"), ("verify a -z", "option -z"),
                             ("verify a --hold-budget 16Q", "16M"), ("pack a", "needs -o"),
                             ("pack a -o", "needs a value"), ("tree a --id -1", "positive"),
                             ("repack a -o b --level 13", "to 12"), ("graph a", "--id"),
                             ("diff - -", "standard input"), ("ls . --sort size", "title")]:
            self.assertIn(advice, self.complaint(*line.split(), status=2))


if __name__ == "__main__":
    main()
