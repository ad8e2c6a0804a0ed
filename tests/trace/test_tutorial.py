"""Each command of the tutorial prints what stands under it. With UPDATE_TUTORIAL=1, this rewrites those outputs."""

import os
import re
import shlex

from harness import ROOT, SIMT, CommandTest, main_with_compiler

TUTORIAL = ROOT / "docs" / "tutorial.md"


class Tutorial(CommandTest):
    shares_cache = True
    maxDiff = None

    def rerun(self, lesson):
        arguments = shlex.split(lesson[1])
        # Each lesson that runs `check` shows a fault.
        result = self.start(SIMT, *arguments, cwd=ROOT, status=1 if arguments[0] == "check" else 0)
        # Where memory lies is the host's choice.
        output = re.sub(r"\b0x[0-9a-f]{9,}", "0x...", result.stdout + result.stderr)
        return f"```console\n$ simt {lesson[1]}\n{output}```"

    def test_the_output_is_real(self):
        real, lessons = re.subn(r"```console\n\$ simt (.*)\n(?:.*\n)*?```", self.rerun, TUTORIAL.read_text())
        self.assertEqual(lessons, 9)
        if "UPDATE_TUTORIAL" in os.environ:
            TUTORIAL.write_text(real)
        self.assertEqual(TUTORIAL.read_text(), real)

    def test_the_readmes_lambda_runs(self):
        (source,) = re.findall(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        self.start(SIMT, "run", self.write("a.cu", source))


if __name__ == "__main__":
    main_with_compiler()
