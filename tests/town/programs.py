"""Runs the town and the treeline command as a user would, in a folder of their own."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ORDERS = ["shuffled", "entities-first", "trees-first"]


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, command: str, status: int = 0, given: bytes = b"") -> str:
        """Returns the output of a command that succeeds, or else its complaint."""
        program, *arguments = command.split()
        done = subprocess.run([Path(os.environ["TREELINE_BIN"], program), *arguments],
                              cwd=self.folder, input=given, capture_output=True)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        if status:
            self.assertNotIn(b"checksum", done.stdout)
        return (done.stderr if status else done.stdout).decode()

    def checksum(self, command: str, given: bytes = b"") -> str:
        [checksum] = re.findall(r"^checksum ([0-9a-f]{16})$", self.call(command, 0, given), re.M)
        return str(checksum)

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()
