"""Every Python that runs under the command has simt's package, and is otherwise as the user set it up."""

import os
import sys
import unittest
from pathlib import Path

from harness import SIMT, CommandTest

IS_SET_UP = "import sys; print('simt.adapters' in sys.modules)"


class Startup(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        del self.environment["PYTHONPATH"]

    def test_a_script_gets_its_arguments_and_gives_its_status(self):
        self.write("naïve dir/a b.py", "\ufeffimport sys\r\nprint(sys.argv[1:])\r\nsys.exit(7)\r\n")
        result = self.start(SIMT, "run", "naïve dir/a b.py", "--", "-x", "$HOME", status=7)
        self.assertEqual((result.stdout, result.stderr), ("['-x', '$HOME']\n", ""))

    def test_a_script_needs_python3_on_the_path(self):
        self.write("a.py", "")
        self.assertIn("no python3 on PATH", self.start(SIMT, "run", "a.py", status=2, PATH="").stderr)

    def test_a_program_is_found_on_the_path_even_beside_a_folder_of_its_name(self):
        (self.folder / "python3").mkdir()
        self.assertEqual(self.start(SIMT, "run", "python3", "--", "-c", IS_SET_UP).stdout, "True\n")

    def test_a_file_in_the_current_folder_comes_before_the_path(self):
        self.write("python3", "#!/bin/sh\necho local\n").chmod(0o755)
        self.assertEqual(self.start(SIMT, "run", "python3").stdout, "local\n")

    def test_a_python_that_is_started_with_its_own_pythonpath_is_set_up(self):
        self.write("src/mine.py", IS_SET_UP)
        self.write("train", "#!/bin/sh\nPYTHONPATH=src python3 -m mine\n").chmod(0o755)
        self.assertEqual(self.start(SIMT, "run", "train").stdout, "True\n")

    def test_the_users_sitecustomize_still_runs(self):
        self.write("site/sitecustomize.py", "print('mine')\nVALUE = 3\n")
        self.write("a.py", f"import sitecustomize; print(sitecustomize.VALUE)\n{IS_SET_UP}")
        for command in ([SIMT, "run", "a.py"], [SIMT, "run", SIMT, "--", "run", "a.py"]):
            self.assertEqual(self.start(*command, PYTHONPATH="site").stdout, "mine\n3\nTrue\n")

    def test_python_gains_only_a_few_modules_of_ours_and_no_search_path(self):
        self.write("a.py", "import sys; print(*sys.path); print(*sys.modules)")
        path, modules = self.start("python3", "a.py").stdout.splitlines()
        our_path, our_modules = self.start(SIMT, "run", "a.py").stdout.splitlines()
        self.assertEqual(our_path, path)
        gained = set(our_modules.split()) - set(modules.split())
        self.assertLessEqual(gained, {"simt", "simt.adapters", "simt.import_hook", "__future__"})

    def test_a_note_appears_once_however_many_processes_write_it(self):
        self.write(
            "a.py",
            "import multiprocessing\n"
            "from simt import runtime\n"
            "if __name__ == '__main__':\n"
            "    runtime.note('first')\n"
            "    for method in ('fork', 'spawn'):\n"
            "        with multiprocessing.get_context(method).Pool(2) as pool:\n"
            "            pool.map(runtime.note, ['first', 'second', 'second'])\n",
        )
        result = self.start(SIMT, "run", "--json", "report.json", "--html", "report.html", "a.py")
        self.assertEqual(result.stderr, "simt: note: first\nsimt: note: second\n")
        self.assertEqual(self.report()["notes"], [{"message": "first"}, {"message": "second"}])
        self.assertIn('"notes":["first","second"', (self.folder / "report.html").read_text())

    def test_a_child_may_use_the_device_after_its_parent_wrote_a_note(self):
        self.write(
            "a.py",
            "import os\n"
            "from simt import runtime\n"
            "runtime.note('first')\n"
            "if os.fork() == 0:\n"
            "    os._exit(runtime.library().cudaDeviceSynchronize())\n"
            "print(os.wait()[1])\n",
        )
        self.assertEqual(self.start(SIMT, "run", "a.py").stdout, "0\n")

    def test_what_a_pool_library_allocates_is_no_leak(self):
        self.write(
            "a.py",
            "import ctypes\n"
            "from simt import runtime\n"
            "for size, library in [(100, 'another'), (20, 'libffi'), (3, '_ctypes')]:\n"
            "    runtime.library().cudaMalloc(ctypes.byref(ctypes.c_void_p()), size)\n"
            "    runtime.ignore_leaks_from(library)\n",
        )
        self.assertIn("120 bytes of device memory in 2 allocations", self.start(SIMT, "check", "a.py").stderr)

    def test_a_cache_folder_is_in_simts_cache_or_else_temporary(self):
        self.write("a.py", "from simt import runtime; f = runtime.cache_folder('x'); print(f); assert f.is_dir()")
        self.assertEqual(self.start(SIMT, "run", "a.py").stdout, f"{self.cache}/python/x\n")
        temporary = self.start(SIMT, "run", "a.py", SIMT_CACHE_DIR="/dev/null/cache").stdout
        self.assertFalse(Path(temporary.strip()).exists())


if __name__ == "__main__":
    unittest.main()
