"""What a release shows to its users: its declarations, exported symbols and command line."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

PROMISES = Path(__file__).resolve().parent
ROOT = PROMISES.parents[1]

COMMENT = re.compile(r"/\*.*?\*/", re.S)
STRUCT = re.compile(r"(/\*\*(?:(?!\*/).)*\*/\n)?typedef struct (\w+) \{(.*?)\n\} \2;", re.S)


@dataclass(frozen=True)
class Struct:
    name: str
    comment: str
    body: str

    @property
    def members(self) -> list[str]:
        """The name in each declaration: the first `(*name)`, or else the last word."""
        return [re.findall(r"\(\*(\w+)\)", line)[0] if "(*" in line
                else re.findall(r"(\w+)(?:\[\d+\])?$", line)[0]
                for line in self.body.split(";")[:-1]]

    @property
    def is_sized(self) -> bool:
        return self.members[0] == "struct_size"

    @property
    def is_library_owned(self) -> bool:
        return "may add members" in self.comment

    @property
    def is_fixed(self) -> bool:
        return "never changes size" in self.comment


class Headers:
    """The declarations in the C headers under `include`, but for private ones, which end in _."""

    def __init__(self, include: Path) -> None:
        self.paths = sorted(include.rglob("*.h"))
        self.includes = "".join(f"#include <{path.relative_to(include)}>\n" for path in self.paths)
        text = "".join(path.read_text(encoding="utf-8") for path in self.paths)
        code = COMMENT.sub("", text)
        self.structs = {
            name: Struct(name, " ".join(comment.replace("*", " ").split()), COMMENT.sub("", body))
            for comment, name, body in STRUCT.findall(text) if not name.endswith("_")}
        self.types: list[str] = re.findall(r"^(?:\}|typedef [\w ]+) (tl_\w*[^\W_]);", code, re.M)
        self.constants: dict[str, str] = dict(re.findall(r"^ +(TL_\w+) =\s+(-?\d+)", code, re.M))
        self.prototypes: dict[str, str] = {
            name: prototype
            for prototype, name in re.findall(r"^TL_API ([^;(]*?(\w+)\([^;]*;)", code, re.M)}
        self.inlines: list[str] = re.findall(r"^static inline [^(]*?(\w*[^\W_])\(", code, re.M)
        self.macros: dict[str, str] = dict(
            re.findall(r"^#define (TL_\w*[^\W_])\b(.*)", code, re.M))

    def names(self) -> set[str]:
        return {*self.types, *self.constants, *self.prototypes, *self.inlines, *self.macros}


def releases() -> list[Path]:
    """The folders of the frozen releases, the oldest first."""
    return sorted(PROMISES.glob("[0-9]*.[0-9]*"),
                  key=lambda folder: [int(part) for part in folder.name.split(".")])


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def symbols_of(library: Path, nm: str = "nm") -> set[str]:
    """What a shared library exports, or the public functions of a static one."""
    is_static = library.suffix == ".a"
    listing = output_of(nm, "--defined-only", "-g" if is_static else "-D", library)
    names = re.findall(r"^\w+ [A-Za-z] ([A-Za-z]\w*)", listing, re.M)
    return {name for name in names if not is_static or name.startswith("tl_")}


def command_line_of(tool: Path) -> set[str]:
    """Each command, and each of its options with the kind of its value, as the help has them."""
    overview = output_of(tool, "--help").split("Commands:")[1].split("\n\n")[0]
    lines = set()
    for command in re.findall(r"^  (\w+)", overview, re.M):
        options = output_of(tool, command, "--help").split("Options:")[1].split("\n\n")[0]
        lines.add(command)
        for letter, option, value in re.findall(r"^ +(?:(-\w), )?(--\S+)( \S+)?", options, re.M):
            lines.update(f"{command} {spelling}{' VALUE' if value else ''}"
                         for spelling in (letter, option) if spelling)
    return lines
