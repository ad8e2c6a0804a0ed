"""Random kernels against the generator's own oracle.

RANDOM_KERNELS=FIRST:COUNT chooses others, and RANDOM_KERNELS_ON_GPU=1 runs them on a GPU as well.
"""

import os

from generator import program
from harness import SIMT, CommandTest, main_with_compiler


class RandomKernels(CommandTest):
    shares_cache = True

    def test_each_gives_what_the_oracle_does(self):
        first, count = map(int, os.environ.get("RANDOM_KERNELS", "0:40").split(":"))
        source, expected = program(range(first, first + count))
        self.write("random.cu", source)
        ways = [["run"], ["run", "--vector-unit", "baseline", "--seed", "3"], ["check"], ["run", "-G"]]
        for way in ways + [["run", "--backend", "cuda"]] * ("RANDOM_KERNELS_ON_GPU" in os.environ):
            with self.subTest(way):
                got = self.start(SIMT, *way, "-w", "random.cu").stdout.split()
                self.assertEqual(
                    [first + i for i, pair in enumerate(zip(got, expected, strict=True)) if pair[0] != pair[1]], []
                )


if __name__ == "__main__":
    main_with_compiler()
