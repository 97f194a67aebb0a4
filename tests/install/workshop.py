"""A folder outside the checkout, in which Treeline and the games that use it are built."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
KINDS = {"static": "-DBUILD_SHARED_LIBS=OFF", "shared": "-DBUILD_SHARED_LIBS=ON"}
HEADERS = {"libcbor": ["cbor.h", "cbor"], "liblz4": ["lz4.h", "lz4hc.h", "lz4frame.h"]}
# Each of these would pass for a flag, a path or a repository of Treeline's.
UNSET = ("CFLAGS", "CXXFLAGS", "LDFLAGS", "LD_LIBRARY_PATH", "CMAKE_BUILD_TYPE", "DESTDIR", "GIT_")

Word = str | Path


class Failed(AssertionError):
    """A command failed. The text has its output on one line, since CMake wraps its messages."""


def run(*command: Word, cwd: Path | None = None, **variables: str) -> str:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(UNSET)}
    done = subprocess.run(command, cwd=cwd, env=kept | variables | {"LC_ALL": "C"}, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode != 0:
        raise Failed(" ".join([*map(str, command), "failed:", *done.stdout.split()]))
    return done.stdout


def configure(project: Path, *options: str) -> str:
    return run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", *options)


def build(project: Path, *options: str) -> Path:
    configure(project, *options)
    run("cmake", "--build", project / "build")
    return project / "build"


class Workshop:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="treeline-install-"))

    def remove(self) -> None:
        shutil.rmtree(self.path)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.path))

    def checkout(self, place: Path | None = None) -> Path:
        """A copy of the project as it is now, committed or not."""
        place = place or self.folder()
        for name in ("include", "src", "bench", "fuzz", "tests", "docs"):
            shutil.copytree(ROOT / name, place / name)
        shutil.copy(ROOT / "CMakeLists.txt", place)
        return place

    def game(self, route: str) -> Path:
        """A project with the route's CMakeLists.txt, and the examples, which save and load."""
        place = self.folder()
        shutil.copytree(ROOT / "docs/examples", place, dirs_exist_ok=True)
        shutil.copy(HERE / route / "CMakeLists.txt", place)
        return place

    def system_with(self, *modules: str) -> list[str]:
        """Options under which CMake finds these libraries and no others."""
        root = self.folder()
        for folder in ("include", "lib"):
            (root / folder).mkdir()
        for module in modules:
            for folder, names in ("include", HEADERS[module]), ("lib", [f"{module}.so"]):
                real = Path(run("pkg-config", f"--variable={folder}dir", module).strip())
                for name in names:
                    (root / folder / name).symlink_to(real / name)
        return [f"-DCMAKE_FIND_ROOT_PATH={root}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
                "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY"]
