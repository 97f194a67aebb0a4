"""Other people's data."""

import io
import json
import unittest
from pathlib import Path

from harness import SAMPLES, ToolTest, cbor2, main, node, parse_lines


@unittest.skipUnless(SAMPLES.is_dir(), "../shared/samples is absent")
class Samples(ToolTest):
    def files(self, pattern: str) -> list[Path]:
        found = sorted(SAMPLES.glob(pattern))
        self.assertTrue(found)
        return found

    def assert_opens_with_stock_tools(self, name: str, node_count: int) -> None:
        content = self.decompressed(name)
        stream = io.BytesIO(content)
        records = 0
        while stream.tell() < len(content):
            size = cbor2().load(stream)
            start = stream.tell()
            cbor2().load(stream)
            self.assertEqual(stream.tell() - start, size)
            records += 1
        self.assertGreater(records, node_count)

    def test_text_packs_verifies_and_dumps_back_equal(self) -> None:
        for path in self.files("text-form/*.jsonl"):
            with self.subTest(path.name):
                lines = parse_lines(path.read_text(encoding="utf-8"))
                self.call("pack", str(path), "-o", "a.tl")
                self.assertEqual(self.report("verify", "a.tl")["nodes"], len(lines))
                self.assert_same(self.dump("a.tl"), lines)
                self.assert_lossless("a.tl")
                self.assert_opens_with_stock_tools("a.tl", len(lines))

    def test_every_json_value_survives_as_a_field(self) -> None:
        lines = []
        values = []
        for path in self.files("json-must-accept/*.json"):
            line = b'{"class": "A", "fields": {"v": %s}}\n' % path.read_bytes()
            if "duplicated_key" in path.name:
                self.assertIn('"a" is repeated',
                              self.complaint("pack", "-", "-o", "a.tl", status=1, stdin=line))
            else:
                lines.append(line)
                values.append(json.loads(path.read_bytes()))
        self.assertEqual(self.dump(self.pack(b"".join(lines))), [node("A", v=v) for v in values])
        self.assert_lossless("a.tl")

    def test_cbor_examples_survive_or_are_refused_by_name(self) -> None:
        table = (SAMPLES / "cbor-appendix-a" / "vectors.tsv").read_text(encoding="utf-8")
        examples = [row.split("\t")[1] for row in table.splitlines()]
        simple = ["f0", "f8ff"]
        for example in simple:
            line = json.dumps(node("A", v={"$cbor": example})).encode()
            self.assertIn("simple value",
                          self.complaint("pack", "-", "-o", "a.tl", status=1, stdin=line))
        kept = [example for example in examples if example not in simple]
        stored = self.decompressed(self.pack([node("A", v=["mark", {"$cbor": e}]) for e in kept]))
        found = stored.split(b"\x82\x64mark")[1:]
        self.assertEqual([repr(cbor2().loads(item)) for item in found],
                         [repr(cbor2().loads(bytes.fromhex(example))) for example in kept])
        self.assert_lossless("a.tl")


if __name__ == "__main__":
    main()
