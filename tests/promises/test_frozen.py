"""Today's build still has all that each frozen release had."""

import os
import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from compiling import complaints_about
from surface import ROOT, Headers, Struct, command_line_of, releases, symbols_of

TODAY = Headers(ROOT / "include")
VERSIONS = ("TL_VERSION_MINOR", "TL_VERSION_PATCH", "TL_FORMAT_VERSION")


def claim(condition: str, what: str) -> str:
    return f'_Static_assert({condition}, "{what}");'


def claims_of_growth(old: Struct, new: Struct) -> Iterator[str]:
    """Callers leave anything in padding, so none may become a member or lie among new ones."""
    end = f"sizeof(struct old_{old.name})"
    for member in new.members:
        if member not in old.members:
            yield claim(f"offsetof({new.name}, {member}) == {end}",
                        f"{new.name}.{member} must start just where the struct ended before")
            end += f" + sizeof((({new.name} *)0)->{member})"
    yield claim(f"sizeof({new.name}) == {end}", f"{new.name} must end without new padding")


def claims_of_struct(old: Struct) -> Iterator[str]:
    name, then = old.name, f"struct old_{old.name}"
    yield f"{then} {{{old.body}}};"
    yield claim(f"_Alignof({name}) == _Alignof({then})", f"{name} has another alignment")
    for member in old.members:
        if member != "reserved":
            yield claim(f"offsetof({name}, {member}) == offsetof({then}, {member})",
                        f"{name}.{member} has moved")
            yield claim(f"__builtin_types_compatible_p(__typeof__(&(({name} *)0)->{member}), "
                        f"__typeof__(&(({then} *)0)->{member}))",
                        f"{name}.{member} has another type")
    if old.is_fixed:
        yield claim(f"sizeof({name}) == sizeof({then})", f"{name} has another size")
    elif old.is_sized and name in TODAY.structs:
        yield from claims_of_growth(old, TODAY.structs[name])


def claims_of(old: Headers) -> Iterator[str]:
    """C that compiles, after today's headers, only if they agree with `old`."""
    yield old.includes
    yield claim("sizeof(tl_object) == 8 && (tl_object)-1 > 0", "tl_object has another type")
    for name, prototype in old.prototypes.items():
        yield prototype.replace(f"{name}(", f"({name})(", 1)  # A macro may check a call's types.
    for name, value in {**old.constants, **old.macros}.items():
        if re.fullmatch(r" ?(-?\d+|\w+_MAX)", value) and name not in VERSIONS:
            yield claim(f"{name} == {value}", f"{name} has another value")
    for struct in old.structs.values():
        yield from claims_of_struct(struct)


def lines_of(path: Path) -> set[str]:
    return set(path.read_text(encoding="utf-8").splitlines())


class FrozenTest(unittest.TestCase):
    def test_every_name_is_still_declared(self) -> None:
        for release in releases():
            self.assertEqual(Headers(release / "include").names() - TODAY.names(), set())

    def test_signatures_offsets_and_values_are_as_they_were(self) -> None:
        for release in releases():
            complaints = complaints_about("\n".join(claims_of(Headers(release / "include"))))
            if complaints:
                self.fail(f"against {release.name}:\n{complaints}")

    def test_a_size_of_zero_reaches_the_last_member_of_the_first_release(self) -> None:
        text = "".join((ROOT / "src" / name).read_text(encoding="utf-8")
                       for name in ("base/sized.h", "lua/handle.c"))
        lasts = dict(re.findall(r"#define TLI_LAST_(\w+) (\w+)", text))
        first = {name: struct.members[-1] for release in reversed(releases())
                 for name, struct in Headers(release / "include").structs.items()
                 if struct.is_sized}
        self.assertEqual({name: lasts.get(name) for name in first}, first)

    def test_the_libraries_export_what_they_did_and_only_what_is_declared(self) -> None:
        libraries = [os.environ[key] for key in ("TREELINE_SHARED", "TREELINE_LUA")
                     if key in os.environ]
        exported = {name for path in libraries for name in symbols_of(Path(path), os.environ["NM"])}
        not_built = {name for name in TODAY.prototypes
                     if name.startswith("tl_lua_") and "TREELINE_LUA" not in os.environ}
        self.assertEqual(exported | not_built, set(TODAY.prototypes))
        for release in releases():
            self.assertEqual(lines_of(release / "symbols.txt") - exported - not_built, set())

    @unittest.skipUnless("TREELINE_TOOL" in os.environ, "this build has no tool that runs here")
    def test_the_tool_keeps_its_commands_and_options(self) -> None:
        today = command_line_of(Path(os.environ["TREELINE_TOOL"]))
        for release in releases():
            self.assertEqual(lines_of(release / "commands.txt") - today, set())

    def test_the_first_release_is_frozen(self) -> None:
        self.assertEqual(releases()[0].name, "1.0")


if __name__ == "__main__":
    unittest.main()
