"""The tool behaves as good Unix tools do, on a terminal and in a pipe."""

import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import time

from harness import ENVIRONMENT, HARBOUR, TREELINE, Line, ToolTest, link, main, need, node

NASTY = "\x1b]0;x\x07\x1b[2J\u009b1m\x7f\r\u202e"


def read_all(terminal: int) -> str:
    shown = b""
    try:
        while part := os.read(terminal, 65536):
            shown += part
    except OSError:  # How Linux says that the other side has closed.
        pass
    os.close(terminal)
    return shown.decode().replace("\r\n", "\n")


class Manners(ToolTest):
    def on_terminal(self, *arguments: str, late_input: bytes = b"", **environment: str) -> str:
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 40, 0, 0))
        with subprocess.Popen([TREELINE, *arguments], cwd=self.folder, stdin=subprocess.PIPE,
                              stdout=theirs, stderr=theirs, bufsize=0,
                              env={**ENVIRONMENT, **environment}) as process:
            os.close(theirs)
            assert process.stdin
            if late_input:
                # More than a pipe holds, so the tool has started by the time this returns.
                process.stdin.write(late_input[:-100])
                time.sleep(0.4)
                process.stdin.write(late_input[-100:])
            process.stdin.close()
            return read_all(ours)

    def test_colour_is_for_terminals_that_want_it(self) -> None:
        save = self.pack(HARBOUR)
        self.assertIn("\x1b[1mPerson 17", self.on_terminal("tree", save))
        self.assertIn("\x1b[1mPerson 17", self.output("tree", save, "--color", "always"))
        for plain in [self.output("tree", save), self.on_terminal("tree", save, NO_COLOR="1"),
                      self.on_terminal("tree", save, TERM="dumb")]:
            self.assertNotIn("\x1b[1m", plain)

    def test_a_tree_wraps_to_the_terminal(self) -> None:
        self.pack([node("Top"), node("Wide", depth=1, **{f"field{i}": i for i in range(6)}),
                   node("Last", depth=1)])
        self.assertIn("├─ Wide field0=0 field1=1 field2=2\n│      field3=3 field4=4 field5=5\n└─",
                      self.on_terminal("tree", "a.tl", NO_COLOR="1"))

    def test_a_slow_job_shows_progress_and_then_clears_it(self) -> None:
        content = (self.folder / self.pack([node("A", v=os.urandom(99999).hex())])).read_bytes()
        shown = self.on_terminal("verify", "-", late_input=content, NO_COLOR="1")
        self.assertRegex(shown, r"KiB of standard input.*\r\x1b\[Kstandard input: ok")
        self.assertEqual(self.call("verify", "-", stdin=content).stderr, b"")

    def test_a_save_is_never_written_to_a_terminal(self) -> None:
        self.assertIn("will not write", self.on_terminal("repack", self.pack(HARBOUR), "-o", "-"))

    def test_no_control_character_from_a_save_gets_out(self) -> None:
        def lines(target: int) -> list[Line]:
            header = {"title": NASTY * target, "game": NASTY, "map": NASTY, "fields": NASTY,
                      "dependencies": [{"name": NASTY, "version": NASTY}]}
            values = [NASTY * target, {"$name": NASTY}, {"$struct": {NASTY: target}}]
            return [{"header": header}, {"class": NASTY, "id": 1, "fields": {NASTY: need(target)}},
                    {"class": NASTY, "depth": 1, "slot": NASTY,
                     "fields": {NASTY: values, "to": link(2)}}, node(NASTY, 2)]

        good = self.pack(lines(2), "good" + NASTY)
        bad = self.pack(lines(3), "bad" + NASTY, "--unchecked")
        (self.folder / ("junk" + NASTY)).write_text(r'{"\u001b[2J": 1}')
        for command in [["info", good], ["info", good, "--json"], ["ls", "."], ["dump", good],
                        ["verify", good], ["verify", bad], ["verify", bad, "--json"],
                        ["tree", good], ["stats", good], ["graph", good, "--id", "1"],
                        ["diff", good, bad], ["diff", good, bad, "--json"],
                        ["salvage", bad, "-o", "c.tl"], ["pack", "junk" + NASTY, "-o", "c.tl"]]:
            shown = subprocess.run([TREELINE, *command], cwd=self.folder, env=ENVIRONMENT,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout.decode()
            self.assertIn("2J", shown, command)
            self.assertIsNone(re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", shown), command)

    def test_a_closed_pipe_ends_it_quietly(self) -> None:
        save = self.pack([node("Filler", text="x" * 100)] * 20000)
        for command in ["dump", "tree"]:
            with subprocess.Popen([TREELINE, command, save], cwd=self.folder, restore_signals=False,
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
                assert process.stdout and process.stderr
                process.stdout.readline()
                process.stdout.close()
                self.assertEqual(process.stderr.read(), b"")
            self.assertEqual(process.returncode, -signal.SIGPIPE)

    def test_version(self) -> None:
        self.assertRegex(self.output("--version"), r"^treeline \d+\.\d+\.\d+")


if __name__ == "__main__":
    main()
