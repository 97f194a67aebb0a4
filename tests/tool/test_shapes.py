"""The shapes that break recursive or quadratic code, a million nodes each, on a small stack."""

import json
import os
import resource

from harness import ToolTest, main

# Sanitizers are slow and their stack frames large. Any recursion on depth still overflows.
COUNT, STACK = (100_000, 2 << 20) if "TREELINE_SMALL" in os.environ else (1_000_000, 256 << 10)


def limit_stack() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (STACK, STACK))


def chain(last: int) -> bytes:
    return (b'{"class":"C","id":1}\n'
            + b"".join(b'{"class":"C","depth":%d}\n' % depth for depth in range(1, COUNT - 1))
            + b'{"class":"C","depth":%d,"fields":{"v":%d}}\n' % (COUNT - 1, last))


def entities() -> bytes:
    return b"".join(b'{"class":"E","id":%d}\n' % id for id in range(1, COUNT + 1))


class Shapes(ToolTest):
    def small(self, *arguments: str, stdin: bytes = b"", status: int = 0) -> bytes:
        return self.call(*arguments, stdin=stdin, status=status, preexec_fn=limit_stack).stdout

    def assert_round_trip(self, text: bytes, holds: bool) -> None:
        self.small("pack", "-", "-o", "a.tl", stdin=text)
        report = json.loads(self.small("verify", "a.tl", "--json"))
        self.assertEqual(report["nodes"], text.count(b"\n"))
        self.assertEqual(report["holds"] > 0, holds)
        self.assertTrue(self.small("dump", "a.tl", "--no-layouts") == text)

    def test_every_command_handles_a_deep_chain(self) -> None:
        self.assert_round_trip(chain(1), holds=False)
        drawn = self.small("tree", "a.tl")
        self.assertEqual(drawn.count(b"\n"), COUNT)
        self.assertLess(len(drawn), 30 * COUNT)
        self.assertTrue(drawn.endswith(b"[depth %d] C v=1\n" % (COUNT - 1)))
        self.assertEqual(self.small("graph", "a.tl", "--id", "1").count(b"->"), COUNT - 1)
        self.assertEqual(json.loads(self.small("stats", "a.tl", "--json"))["max_depth"], COUNT - 1)
        self.small("repack", "a.tl", "-o", "b.tl", "--needs-first")
        self.assertTrue(self.decompressed("b.tl") == self.decompressed("a.tl"))
        self.small("pack", "-", "-o", "b.tl", stdin=chain(2))
        self.assertEqual(self.small("diff", "a.tl", "b.tl", status=1).decode(),
                         f"C 1 > ({COUNT - 9:,} levels){' > C[0]' * 8}.v: 1 -> 2\n")

    def test_a_staircase(self) -> None:
        steps = b"".join(b'{"class":"S","depth":%d,"fields":{"e":{"$need":%d}}}\n' % (depth, depth)
                         for depth in range(1, COUNT + 1))
        self.assert_round_trip(b'{"class":"S"}\n' + steps + entities(), holds=True)

    def test_siblings(self) -> None:
        self.assert_round_trip(b'{"class":"P"}\n' + b'{"class":"C","depth":1}\n' * COUNT, False)

    def test_a_node_with_a_million_needs(self) -> None:
        needs = b",".join(b'{"$need":%d}' % id for id in range(1, COUNT + 1))
        self.assert_round_trip(b'{"class":"N","fields":{"all":[%s]}}\n' % needs + entities(), True)

    def test_the_deepest_value_fits_the_stack(self) -> None:
        def nested(leaf: int) -> bytes:
            value = b'{"$map":[[0,' * 255 + b"%d" % leaf + b"]]}" * 255
            return b'{"class":"A","id":1,"fields":{"v":%s}}\n' % value

        self.assert_round_trip(nested(1), holds=False)
        self.small("pack", "-", "-o", "b.tl", stdin=nested(2))
        self.small("repack", "b.tl", "-o", "b.tl", "--needs-first")
        self.assertTrue(self.small("diff", "a.tl", "b.tl", status=1).endswith(b"[0]: 1 -> 2\n"))
        self.assertIn(b"{0:{0:", self.small("tree", "a.tl"))


if __name__ == "__main__":
    main()
