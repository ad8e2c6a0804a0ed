"""A wheel that pip builds from a git URL, used in fresh environments that cannot see a CUDA toolkit."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from harness import ROOT, SKIPPED, CommandTest

VECTOR_ADD = ROOT / "kernels/vector_add.cu"


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def pip(*arguments):
    # The system's Python may have no pip.
    run(Path(os.environ["SIMT_FRAMEWORKS"], "bin/python"), "-m", "pip", "--disable-pip-version-check", *arguments)


def commit_working_tree(repository):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        run("git", "-c", "user.name=test", "-c", "user.email=", *arguments, cwd=repository)


def link_all_but_the_toolkit(folder):
    folder.mkdir()
    for directory in reversed(os.get_exec_path()):
        for program in Path(directory).glob("*"):
            if program.name not in ("nvcc", "ptxas", "simt") and not program.name.startswith("python"):
                (folder / program.name).unlink(missing_ok=True)
                (folder / program.name).symlink_to(program)


class Wheel(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.top = Path(scratch.name).resolve()
        commit_working_tree(cls.top / "repository")
        pip("wheel", "--no-deps", "--wheel-dir", cls.top, f"git+{(cls.top / 'repository').as_uri()}")
        (cls.wheel,) = cls.top.glob("simt-*-py3-none-*.whl")
        link_all_but_the_toolkit(cls.top / "path")

    def install(self, *requirements):
        """Returns the environment's prefix. It is not activated."""
        prefix = self.folder / "an environment"
        run(sys.executable, "-m", "venv", "--without-pip", prefix)
        pip("--python", prefix / "bin/python", "install", "--no-compile", *requirements)
        self.environment = {"PATH": str(self.top / "path"), "SIMT_CACHE_DIR": str(self.folder / "cache")}
        return prefix

    def test_without_the_extra(self):
        prefix = self.install(self.wheel, "pytest")
        simt = prefix / "bin/simt"
        system = r"linux-vdso|ld-linux|lib(c|m|gcc_s|stdc\+\+)\.so"
        for binary in [simt, prefix / "lib/simt-ptxas", *prefix.glob("lib/*.so")]:
            for line in self.start("ldd", binary).stdout.splitlines():
                self.assertRegex(line, f"{system}|=> {re.escape(str(prefix))}/", binary)

        python = prefix / "bin/python"
        script = "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0))"
        self.assertEqual(self.start(simt, "run", python, "--", "-c", script).stdout, "0\n")
        self.assertEqual(self.start(python, "-c", f"import simt; {script}").stdout, "0\n")
        self.assertIn("@pytest.mark.simt", self.start(python, "-m", "pytest", "--simt", "--markers").stdout)

        if not shutil.which("clang++"):
            self.skipTest("clang++ is not on PATH")
        self.assertRegex(self.start(simt, "check", VECTOR_ADD, SIMT_LOG="debug").stderr, r"running \S*/clang\+\+")

    def test_with_nvcc(self):
        if not os.environ.get("SIMT_TEST_NVCC_PACKAGES"):
            self.skipTest("set SIMT_TEST_NVCC_PACKAGES=1 to download NVIDIA's compiler and test the extra [nvcc]")
        prefix = self.install(f"{self.wheel}[nvcc]")
        simt = prefix / "bin/simt"
        (packages,) = prefix.glob("lib/python3*/site-packages")
        source = ROOT / "tests/install/toolkit_features.cu"
        result = self.start(simt, "run", source, "-lcublas", SIMT_LOG="debug", LD_DEBUG="files")
        self.assertEqual(result.stdout, f"cub {sum(range(32))}\nthrust 256\ncublas {2 * 97 * 97}\n")
        self.assertIn(f"running {packages}/nvidia/cu13/bin/nvcc", result.stderr)
        self.assertIn(f"calling init: {packages}/scipy_openblas32/", result.stderr)

        result = self.start(simt, "profile", VECTOR_ADD, SIMT_LOG="debug")
        self.assertIn(f"running {packages}/nvidia/cu13/bin/ptxas", result.stderr)

    def test_each_library_has_its_notice(self):
        with zipfile.ZipFile(self.wheel) as wheel:
            names = wheel.namelist()
            notices = {name.partition("/licenses/")[2]: wheel.read(name) for name in names if "/licenses/" in name}
        if not shutil.which("dpkg-query"):
            self.skipTest("the notices come from Debian's packages")
        self.assertNotIn(b"no licence was found", notices["THIRD-PARTY.txt"])
        for package in ("libdw1", "libelf1", "libfmt-dev", "libcli11-dev", "libkissfft-dev", "libzstd1"):
            (text,) = (text for name, text in notices.items() if name.startswith(package))
            self.assertIn(b"Copyright", text)
        self.assertIn(b"GNU LESSER GENERAL PUBLIC LICENSE", notices["common-licenses/LGPL-3"])

    def test_missing_libraries_are_named_together(self):
        options = ["-DSKBUILD=2", "-DCMAKE_FIND_ROOT_PATH=/absent", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
        message = self.start(os.environ["CMAKE"], ROOT, "-B", "out", *options, status=1).stderr
        self.assertRegex(message, "sudo apt install libfmt-dev .*libdw-dev")


if __name__ == "__main__":
    if not os.environ.get("SIMT_FRAMEWORKS") or not shutil.which("ccache") or not (ROOT / ".git").exists():
        print("Skipped: the wheel's test needs `tools/test --frameworks`, ccache and a git checkout")
        sys.exit(SKIPPED)
    if os.environ["SKBUILD_BUILD_DIR"].startswith(".."):
        print("Skipped: ccache has the wheel's objects only if the build folder is inside the project's")
        sys.exit(SKIPPED)
    unittest.main()
