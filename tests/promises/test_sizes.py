"""The headers pass the size of every struct that may grow, in every call that takes one.

The programs here are written from the declarations, so they cover calls and pointers added later.
They are linked to stand-ins for the exported functions, which check the sizes that they are given.
"""

import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from compiling import build
from surface import COMMENT, ROOT, Headers, releases

TODAY = Headers(ROOT / "include")
SIZED = {name for name, struct in TODAY.structs.items() if struct.is_sized}
# These touch only members of 1.0, and never look at the size.
SIZE_UNUSED = {"tl_header_check_dependencies", "tl_entries_fill_catalog"}
PRELUDE = TODAY.includes + "#include <assert.h>\n#include <string.h>\n"


def parameters_of(prototype: str) -> list[str]:
    inside = " ".join(prototype.split()).split("(", 1)[1].removesuffix(");")
    return re.split(r", (?![^(]*\))", inside)


def pointers_in(declarations: str, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The type and the path of each sized struct that these lead to, outer ones first."""
    for kind, name in re.findall(r"\b(tl_\w+) \*(\w+)", declarations):
        if kind in TODAY.structs and not TODAY.structs[kind].is_library_owned:
            if kind in SIZED:
                yield kind, prefix + name
            if f"{name}->" not in prefix:
                yield from pointers_in(TODAY.structs[kind].body, f"{prefix}{name}->")


CALLS = {name: pointers for name, prototype in TODAY.prototypes.items()
         if name not in SIZE_UNUSED
         and (pointers := list(pointers_in(prototype.split("(", 1)[1])))}


def stand_in(name: str) -> str:
    """Checks that each struct has the size `expected`, or its own if that is zero."""
    checks = "".join(f"assert(({path.split('->')[0]} != NULL) == are_given);\n"
                     f"assert(!are_given || {path}->struct_size == "
                     f"(expected ? expected : sizeof({kind})));\n"
                     for kind, path in CALLS[name])
    result = "" if TODAY.prototypes[name].startswith(f"void {name}") else "return 0;"
    return f"{TODAY.prototypes[name][:-1]} {{\n{checks}{result}}}\n"


def caller(name: str) -> str:
    """Calls it by name and through its address, on structs that have the size `stated`."""
    lines = ["{"]
    local = {path: path.replace("->", "_") for _, path in CALLS[name]}
    for kind, path in CALLS[name]:
        lines += [f"static {kind} {local[path]};", f"{local[path]}.struct_size = stated;"]
        if "->" in path:
            outer, member = path.rsplit("->", 1)
            lines.append(f"{local[outer]}.{member} = &{local[path]};")
    names = [parameter.split("*")[-1] for parameter in parameters_of(TODAY.prototypes[name])]
    arguments = ", ".join(f"are_given ? &{each} : 0" if each in local else "0" for each in names)
    lines += [TODAY.prototypes[name].replace(f"{name}(", "(*address)("), f"address = &{name};",
              f"{name}({arguments});", f"address({arguments});"]
    lines += [f"assert({each}.struct_size == stated);" for each in local.values()]
    return "\n".join([*lines, "}\n"])


STATE = """
#ifdef __cplusplus
extern "C" {
#endif
extern size_t expected;
extern bool are_given;
#ifdef __cplusplus
}
#endif
"""

EVERY_CALL = """
static void call_all(size_t stated) {
%s}

int main(void) {
    call_all(0);
    are_given = false;
    call_all(0);
    are_given = true;
    for (expected = 1; expected < 4096; expected += 4094)
        call_all(expected);
}
""" % "".join(map(caller, CALLS))

# In C++ the name is known only at run time, so TL_REGISTER must not copy the class too early.
REGISTERED = """
#ifdef __cplusplus
#include <string>
#define NAME (new std::string("Door"))->c_str()
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define MEMBERS 0, NAME
#else
#define MEMBERS .name = "Door"
#endif
static tl_class_list list;
TL_REGISTER(list, Door, MEMBERS);

int main(void) {
    assert(strcmp(list.first->description->name, "Door") == 0);
    tl_registry_add_list(0, &list);
}
"""

COMPOUND_LITERALS = """
int main(void) {
    tl_registry_add(0, &(tl_class){.name = "Door", .size = 1});
    tl_reader_open_source(&(tl_source){.data = "", .size = 0},
                          &(tl_read_options){.allocator = &(tl_allocator){0},
                                             .limits = &(tl_limits){.depth = 1, .names = 1},
                                             .jobs = &(tl_jobs){0}});
}
"""


class SizesTest(unittest.TestCase):
    def check(self, program: str, *languages: str) -> None:
        stand_ins = "size_t expected;\nbool are_given = true;\n" + "".join(map(stand_in, CALLS))
        with tempfile.TemporaryDirectory() as folder:
            library, executable = Path(folder, "library.o"), Path(folder, "program")
            build(PRELUDE + stand_ins, "c11", "-DTL_EXPLICIT_SIZES", "-Wno-unused-parameter",
                  "-c", "-o", library)
            for language in languages:
                build(PRELUDE + STATE + program, language, "-O2", library, "-o", executable)
                subprocess.run([executable], check=True)

    def test_every_sized_struct_is_taken_by_some_call(self) -> None:
        self.assertEqual({kind for pointers in CALLS.values() for kind, _ in pointers}, SIZED)

    def test_zero_becomes_the_size_and_any_other_size_or_null_stays(self) -> None:
        self.check(EVERY_CALL, "c11", "c++17")

    def test_arguments_may_be_compound_literals(self) -> None:
        self.check(COMPOUND_LITERALS, "c11")

    def test_a_class_that_registers_itself_has_its_size(self) -> None:
        self.check(REGISTERED, "c11", "c++17")

    def test_the_library_states_the_size_where_it_sets_a_later_member(self) -> None:
        first = Headers(releases()[0] / "include").structs
        for path in (ROOT / "src").rglob("*.[ch]"):
            if path.is_relative_to(ROOT / "src/tool"):
                continue
            code = COMMENT.sub("", path.read_text(encoding="utf-8"))
            for kind, members in re.findall(r"\b(tl_\w+)(?:\)| \w+ =\s+)\{([^;]*);", code):
                if kind in SIZED and kind in first and ".struct_size" not in members:
                    later = set(TODAY.structs[kind].members) - set(first[kind].members)
                    self.assertEqual(later & set(re.findall(r"\.(\w+) =", members)), set(), path)


if __name__ == "__main__":
    unittest.main()
