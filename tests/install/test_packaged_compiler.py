"""Where the command looks for the programs of NVIDIA's Python packages. Scripts stand in for those programs."""

import unittest
from pathlib import Path

from harness import SIMT, CommandTest

PACKAGED = "lib/python3.12/site-packages/nvidia/cu13/bin"


class PackagedCompiler(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("env/pyvenv.cfg", "")
        for name in ("python3", "g++"):
            self.program(f"env/bin/{name}", "")
        self.environment |= {"PATH": str(self.folder / "env/bin"), "HOME": str(self.folder / "home"), "PYTHONPATH": ""}

    def program(self, name, output):
        path = self.write(name, f"#!/bin/sh\necho '{output}'\n")
        path.chmod(0o755)
        return path

    def nvcc(self, folder, version):
        return self.program(f"{folder}/nvcc", f"Cuda compilation tools, release {version}, V{version}")

    def assert_chosen(self, nvcc, *options, **variables):
        lines = self.start(SIMT, "devices", *options, **variables).stdout.splitlines()
        self.assertEqual([line.split()[-1] for line in lines if line.startswith("* nvcc")], [str(nvcc)] if nvcc else [])

    def test_path_comes_first_unless_its_nvcc_is_too_old(self):
        packaged = self.nvcc(f"env/{PACKAGED}", "13.0.1")
        self.assert_chosen(packaged)
        self.assert_chosen(packaged, "--compiler", "nvcc")
        self.assert_chosen(self.nvcc("env/bin", "12.4.100"))
        self.nvcc("env/bin", "11.8.10")
        self.assert_chosen(packaged)

    def test_a_virtual_environment_hides_the_packages_of_the_user(self):
        nvcc = self.nvcc(f"home/.local/{PACKAGED}", "13.0.1")
        self.assert_chosen(None)
        (self.folder / "env/pyvenv.cfg").unlink()
        self.assert_chosen(nvcc)

    def test_pythonpath(self):
        self.assert_chosen(self.nvcc("more/nvidia/cu13/bin", "13.0.1"), PYTHONPATH=f"/absent:{self.folder}/more")

    def test_ptxas_is_on_path_or_else_beside_the_compiler_or_else_packaged(self):
        wrapper = Path(SIMT).parents[1] / "lib/simt-ptxas"
        compiler = str(self.nvcc("cuda/bin", "13.0.1"))
        for folder in (f"env/{PACKAGED}", "cuda/bin", "env/bin"):
            self.program(f"{folder}/ptxas", folder)
            self.assertEqual(self.start(wrapper, "--version", SIMT_COMPILER=compiler).stdout, folder + "\n")


if __name__ == "__main__":
    unittest.main()
