"""CUDA C++ in a Python string keeps the lines of its `.py` file. The oracle is the C preprocessor's `__LINE__`."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from harness import SIMT, CommandTest

# Each HERE_n stands where the preprocessor must give this file and that marker's line.
PROGRAM = r'''
import sys, textwrap
import other
from simt.source_lines import with_line_directives

plain = r"""
__global__ void plain(int* x) {
    x[0] = HERE_1;
}
"""
variant = r"""
__global__ void plain(int* x) {
    __syncthreads();
    x[0] = HERE_1;
}
"""
kind, factor = "float", 3
formatted = f"""\
    __global__ void formatted({kind}* x) {{
        int i = threadIdx.x;
        x[i] = {factor} * HERE_2;
    }}"""
pieces = ("__global__ void pieces(%(kind)s* x) {\n"
          "    int j = blockIdx.x;\n"
          "    x[j] = HERE_3;\n"
          "}\n") % {"kind": kind}
macro = r"""
#define TWICE(x) \
    (2 * (x))
int twice = TWICE(HERE_4);
"""
é, statement = "é", "z = x * HERE_5"
generated = "\n".join(f"int generated_{n};" for n in range(5))
sources = {
    "plain": plain,
    "variant": variant,
    "formatted": textwrap.dedent(formatted),
    "joined": other.HEADER + generated + "\n" + pieces + macro,
    "embedded": generated + "\n    " + statement + ";\nint after = here_6;".replace("here", "HERE"),
    "directive": '#line 70 "mine.cu"\nint a = HERE_7;',
}
for name, source in sources.items():
    with open(f"{name}.out", "w", encoding="utf-8") as file:
        file.write(with_line_directives(source, "kernel.cu"))
'''
OTHER = 'HEADER = """\n__device__ int header() { return HERE_8; }\n"""\n'


def line_of(text, after=""):
    return PROGRAM[: PROGRAM.index(text, PROGRAM.index(after))].count("\n") + 1


class SourceLines(CommandTest):
    def markers(self, name):
        definitions = [f"-DHERE_{n}=@{n}@__FILE__@__LINE__@" for n in range(1, 9)]
        text = subprocess.check_output(["cpp", "-P", *definitions, self.folder / f"{name}.out"], encoding="utf-8")
        return {int(n): (Path(file), int(line)) for n, file, line in re.findall(r'@(\d)@ ?"(.*?)" ?@ ?(\d+) ?@', text)}

    def test_each_line_is_where_it_was_written(self):
        for folder, text in (("plain", PROGRAM), ("dös files", "\ufeff" + PROGRAM.replace("\n", "\r\n"))):
            with self.subTest(folder):
                script, other = self.write(f"{folder}/script.py", text), self.write(f"{folder}/other.py", OTHER)
                self.start(SIMT, "run", sys.executable, "--", script)
                self.assertEqual(self.markers("plain"), {1: (script, line_of("HERE_1"))})
                self.assertEqual(self.markers("variant"), {1: (script, line_of("HERE_1", after="variant"))})
                self.assertEqual(self.markers("formatted"), {2: (script, line_of("HERE_2"))})
                self.assertEqual(
                    self.markers("joined"),
                    {8: (other, 2), 3: (script, line_of("HERE_3")), 4: (script, line_of("HERE_4"))},
                )
                self.assertEqual(self.markers("directive"), {7: (Path("mine.cu"), 70)})
                embedded = self.markers("embedded")
                self.assertEqual(embedded[5], (script, line_of("HERE_5")))
                copy, line = embedded[6]
                self.assertEqual(os.path.commonpath([copy, self.cache]), str(self.cache))
                self.assertEqual(copy.read_text().splitlines()[line - 1], "int after = HERE_6;")


if __name__ == "__main__":
    unittest.main()
