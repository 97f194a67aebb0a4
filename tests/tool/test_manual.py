"""The help, the man page, docs/tool.md and docs/recipes.md stay true."""

import os
import re
import shutil
import subprocess

from harness import BIN, ENVIRONMENT, HARBOUR, ROOT, ToolTest, main

PAGE = (ROOT / "docs" / "tool.md").read_text(encoding="utf-8")
RECIPES = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
MAN_PAGE = ROOT / "src" / "tool" / "treeline.1"


class Manual(ToolTest):
    def shell(self, line: str) -> subprocess.CompletedProcess[str]:
        for program in re.findall(r"\| (jq|dot)\b", line):
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")
        path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(line, shell=True, cwd=self.folder, env={**ENVIRONMENT, "PATH": path},
                              capture_output=True, encoding="utf-8")

    def commands(self) -> list[str]:
        names = re.findall(r"^  (\w+)  ", self.output("--help"), re.MULTILINE)
        self.assertEqual(len(names), 12)
        return names

    def test_every_example_in_the_help_works(self) -> None:
        self.pack(HARBOUR, "town.tl")
        for name in ["", *self.commands()]:
            text = self.output(*name.split(), "--help")
            examples = text.split("Examples:\n")[1].split("\n\n")[0]
            for line in examples.splitlines():
                if "--thumbnail" not in line:
                    self.assertEqual(self.shell(line).stderr, "", line)

    def test_every_option_is_in_the_man_page_and_the_docs(self) -> None:
        man_page = MAN_PAGE.read_text().replace("\\-", "-")
        for name in self.commands():
            self.assertIn(f"treeline {name}", man_page)
            for option in re.findall(r"--[a-z-]+", self.output(name, "--help")):
                self.assertIn(option, man_page)
                self.assertIn(option, PAGE)

    def test_the_man_page_formats_without_warnings(self) -> None:
        if not shutil.which("groff"):
            self.skipTest("groff is not installed")
        result = self.shell(f"groff -man -Tutf8 -ww -z '{MAN_PAGE}'")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_the_docs_show_what_the_commands_print(self) -> None:
        self.replay(PAGE, "town.jsonl")

    def test_the_recipes_show_what_the_commands_print(self) -> None:
        self.replay(RECIPES, "world.jsonl")

    def replay(self, page: str, name: str) -> None:
        (self.folder / name).write_text(re.findall(r"```json\n(.*?)```", page, re.S)[0])
        sessions = "".join(re.findall(r"```console\n(.*?)```", page, re.S))
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)
        self.assertGreater(len(steps), 6)
        for line, expected in steps:
            result = self.shell(line)
            pattern = re.escape(expected).replace(re.escape("…"), ".*")
            self.assertRegex(result.stdout + result.stderr, rf"\A{pattern}\Z", line)

    def test_every_text_in_the_docs_packs(self) -> None:
        for text in re.findall(r"```json\n(.*?)```", PAGE, re.S):
            self.call("verify", self.pack(text))


if __name__ == "__main__":
    main()
