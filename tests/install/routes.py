"""A game outside the checkout saves and loads by every route, with either kind of library.

The library is compiled three times, without optimization. Changing its kind only links it again.
"""

import re
import shlex
import shutil
import unittest
from pathlib import Path

from workshop import HERE, KINDS, ROOT, Failed, Workshop, build, configure, run


def needed_by(program: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", program))


class Route(unittest.TestCase):
    shop: Workshop

    @classmethod
    def setUpClass(cls) -> None:
        cls.shop = Workshop()
        cls.addClassCleanup(cls.shop.remove)

    def check_game(self, program: Path, kind: str, **variables: str) -> None:
        """The examples check what they load, and fail if it is wrong."""
        folder = self.shop.folder()
        run(program, cwd=folder, **variables)
        self.assertTrue(list(folder.glob("*.tl")))
        self.assertEqual("libtreeline.so.1" in needed_by(program), kind == "shared")

    def check_project(self, game: Path, kind: str, *options: str) -> None:
        folder = build(game, *options)
        self.check_game(folder / "game", kind)
        commands = run("ninja", "-C", folder, "-t", "commands", "game").splitlines()
        words = [word for line in commands if "/game.dir/" in line for word in shlex.split(line)]
        self.assertIn("-c", words)
        plain = r"-(I.*|isystem|M[DTF]|c|o|l\w+|pthread|Wl,(-rpath|--dependency-file).*)"
        inherited = [word for word in words if word[0] == "-" and not re.fullmatch(plain, word)]
        self.assertEqual(inherited, [])


class Installed(Route):
    """Each install is moved, and the source and the build are gone before it is used."""

    installs: dict[str, Path]
    packages: dict[str, Path]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        source = cls.shop.checkout()
        cls.installs = {kind: cls.shop.path / f"moved {kind}" for kind in KINDS}
        cls.packages = {kind: cls.shop.folder() for kind in KINDS}
        for kind, option in KINDS.items():
            folder = build(source, option, "-DTREELINE_TESTS=OFF", "-DTREELINE_BENCH=OFF",
                           "-DCMAKE_C_FLAGS_RELEASE=", "-DCMAKE_INSTALL_LIBDIR=lib")
            run("cmake", "--install", folder, "--prefix", cls.shop.path / "first")
            (cls.shop.path / "first").rename(cls.installs[kind])
            run("cpack", "-B", cls.packages[kind], cwd=folder)
        shutil.rmtree(source)

    def check_prefix(self, prefix: Path, kind: str) -> None:
        self.check_project(self.shop.game("find_package"), kind, f"-DCMAKE_PREFIX_PATH={prefix}",
                           *self.shop.system_with("libcbor", "liblz4"))
        self.assertRegex(run(prefix / "bin/treeline", "--version"), r"^treeline 1\.\d+\.\d+ ")

    def check_pkg_config(self, example: str, *modules: str) -> None:
        for kind, prefix in self.installs.items():
            with self.subTest(kind):
                flags = shlex.split(run("pkg-config", "--cflags", "--libs", *modules,
                                        PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")))
                self.assertEqual([f for f in flags if not re.match("-[ILl]|-pthread", f)], [])
                game = self.shop.folder() / "game"
                run("cc", ROOT / "docs/examples" / example, *flags, "-o", game)
                self.check_game(game, kind, LD_LIBRARY_PATH=str(prefix / "lib"))

    def test_find_package(self) -> None:
        for kind, prefix in self.installs.items():
            with self.subTest(kind):
                self.check_prefix(prefix, kind)

    def test_find_package_with_lua(self) -> None:
        for kind, prefix in self.installs.items():
            with self.subTest(kind):
                self.check_project(self.shop.game("lua"), kind, f"-DCMAKE_PREFIX_PATH={prefix}")

    def test_pkg_config(self) -> None:
        self.check_pkg_config("hello.c", "treeline")

    def test_pkg_config_with_lua(self) -> None:
        self.check_pkg_config("lua_state.c", "treeline-lua", "lua5.4")

    def test_tarball(self) -> None:
        for kind, packages in self.packages.items():
            with self.subTest(kind):
                prefix = self.shop.folder()
                run("tar", "-xf", *packages.glob("*.tar.gz"), "--strip-components=1", "-C", prefix)
                self.check_prefix(prefix, kind)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this system has no dpkg")
    def test_debian_package(self) -> None:
        for kind, packages in self.packages.items():
            with self.subTest(kind):
                (package,) = packages.glob("*.deb")
                depends = run("dpkg-deb", "--field", package, "Depends")
                for name in ("libcbor-dev", "liblz4-dev", "libyajl2"):
                    self.assertIn(name, depends)
                root = self.shop.folder()
                run("dpkg-deb", "--extract", package, root)
                # On Debian /lib leads to /usr/lib, and CMake may come that way.
                for name in ("bin", "lib"):
                    (root / name).symlink_to(f"usr/{name}")
                self.check_prefix(root, kind)

    def test_every_header_and_the_manual_are_installed(self) -> None:
        run("diff", "--recursive", ROOT / "include", self.installs["static"] / "include")
        self.assertTrue((self.installs["static"] / "share/man/man1/treeline.1").exists())

    def test_shared_libraries_have_versioned_names_and_export_only_the_api(self) -> None:
        for name in ("libtreeline", "libtreeline_lua"):
            library = self.installs["shared"] / f"lib/{name}.so"
            self.assertRegex(library.resolve().name, r"\.so\.1\.\d+\.\d+$")
            self.assertIn(f"soname: [{name}.so.1]", run("readelf", "--dynamic", library))
            symbols = run("nm", "--dynamic", "--defined-only", "-j", library).split()
            self.assertTrue(symbols)
            self.assertEqual([symbol for symbol in symbols if not symbol.startswith("tl_")], [])

    def test_static_library_takes_no_name_from_the_game(self) -> None:
        archives = (self.installs["static"] / "lib").glob("*.a")
        symbols = run("nm", "--extern-only", "--defined-only", "-j", *archives).split()
        self.assertIn("tl_version", symbols)
        self.assertEqual([name for name in symbols if not re.match(r"tli?_|__|.*:$", name)], [])

    def test_missing_dependency_names_its_package(self) -> None:
        prefix = f"-DCMAKE_PREFIX_PATH={self.installs['static']}"
        with self.assertRaisesRegex(Failed, "needs liblz4. .* install liblz4-dev"):
            configure(self.shop.game("find_package"), prefix, *self.shop.system_with("libcbor"))
        with self.assertRaisesRegex(Failed, "needs Lua 5.4. .* install liblua5.4-dev"):
            configure(self.shop.game("lua"), prefix, *self.shop.system_with("libcbor", "liblz4"))


class FromSource(Route):
    def check_subproject(self, game: Path, *options: str) -> None:
        system = self.shop.system_with("libcbor", "liblz4")
        for kind, option in KINDS.items():
            with self.subTest(kind):
                self.check_project(game, kind, option, *options, *system)
        commands = run("ninja", "-C", game / "build", "-t", "commands")
        self.assertEqual(set(re.findall(r"CMakeFiles/(\w+)\.dir", commands)),
                         {"game", "treeline_objects"})
        self.assertNotIn("-Werror", commands)

    def test_add_subdirectory(self) -> None:
        game = self.shop.game("add_subdirectory")
        self.shop.checkout(game / "treeline")
        self.check_subproject(game)
        self.assertIn("Total Tests: 0", run("ctest", "--show-only", cwd=game / "build"))
        prefix = self.shop.folder()
        run("cmake", "--install", game / "build", "--prefix", prefix)
        self.assertEqual([path.name for path in prefix.rglob("*")], ["bin", "game"])

    def test_fetch_content(self) -> None:
        source = self.shop.checkout()
        for command in ("init --initial-branch=main", "add .", "commit --message=Release"):
            run("git", "-c", "user.name=Test", "-c", "user.email=", *command.split(), cwd=source,
                GIT_CONFIG_GLOBAL="/dev/null")
        self.check_subproject(self.shop.game("fetch_content"), f"-DTREELINE_URL={source.as_uri()}")

    def test_missing_dependencies_name_their_packages(self) -> None:
        with self.assertRaisesRegex(Failed, "install libcbor-dev and liblz4-dev"):
            configure(self.shop.checkout(), *self.shop.system_with())

    def test_a_library_that_is_too_old_is_named(self) -> None:
        system = self.shop.system_with("libcbor", "liblz4")
        header = Path(system[0].partition("=")[2], "include/lz4.h")
        text = re.sub(r"(LZ4_VERSION_MINOR +)\d+", r"\g<1>8", header.read_text("utf-8"))
        header.unlink()
        header.write_text(text, "utf-8")
        with self.assertRaisesRegex(Failed, r"liblz4 1\.9\.4 or later, but .* has 1\.8\."):
            configure(self.shop.checkout(), *system)

    def test_each_configuration_links_its_own_libraries_of_a_vcpkg_tree(self) -> None:
        root = Path(self.shop.system_with("libcbor", "liblz4")[0].partition("=")[2])
        (root / "debug/lib").mkdir(parents=True)
        for release, debug in ("libcbor.so", "libcbor.so"), ("liblz4.so", "liblz4d.so"):
            (root / "debug/lib" / debug).symlink_to(root / "lib" / release)
        game = self.shop.game("add_subdirectory")
        self.shop.checkout(game / "treeline")
        run("cmake", "-S", game, "-B", game / "build", "-G", "Ninja Multi-Config",
            f"-DCMAKE_PREFIX_PATH={root}/debug;{root}", "-DCMAKE_C_STANDARD=99")
        for kind, folder in ("Debug", "debug/lib"), ("Release", "lib"), ("RelWithDebInfo", "lib"):
            commands = run("ninja", "-C", game / "build", "-f", f"build-{kind}.ninja", "-t",
                           "commands", "game")
            self.assertEqual(re.findall(rf" {root}/(\S+)/lib(?:cbor|lz4d?)\.so", commands),
                             [folder] * 2)
            self.assertNotIn("99", re.findall(r"-std=\D+(\d+)", commands))

    def test_a_part_that_lacks_its_library_is_left_out_unless_asked_for(self) -> None:
        source = self.shop.checkout()
        output = configure(source, *self.shop.system_with("libcbor", "liblz4"))
        self.assertEqual(re.findall(r"is left out.* install (\S+)\.", output),
                         ["liblua5.4-dev", "libyajl-dev", "libpng-dev", "libcmocka-dev"])
        with self.assertRaisesRegex(Failed, "install libyajl-dev. Or .* -DTREELINE_TOOL=OFF"):
            configure(source, "-DTREELINE_TOOL=ON")


class Page(unittest.TestCase):
    def test_every_cmake_block_is_from_a_project_that_is_built_here(self) -> None:
        page = (ROOT / "docs/installing.md").read_text(encoding="utf-8")
        blocks = re.findall(r"```cmake\n(.*?)```", page, re.DOTALL)
        projects = [path.read_text(encoding="utf-8") for path in HERE.glob("*/CMakeLists.txt")]
        self.assertTrue(blocks)
        for block in blocks:
            self.assertTrue(any(block in project for project in projects), block)


if __name__ == "__main__":
    unittest.main()
