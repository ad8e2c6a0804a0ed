"""Checks the race detector on random accesses and barriers, against an oracle that remembers every access."""

import random
from dataclasses import dataclass

from harness import SIMT, CommandTest, main_with_compiler

BLOCKS, THREADS, WORDS, KERNELS = 2, 64, 3, 150


@dataclass
class Step:
    text: str
    groups: list[list[int]]  # The groups of threads that synchronise, or the one thread that makes an access.
    space: str = ""
    word: int = 0
    kind: str = ""


def random_step(rng: random.Random, threads: list[int], number: int) -> Step:
    roll = rng.random()
    if roll < 0.25:
        return Step("__syncthreads();", [list(range(b * THREADS, (b + 1) * THREADS)) for b in range(BLOCKS)])
    if roll < 0.55:
        width = rng.choice([32, 16])
        mask = "0xffffffffu" if width == 32 else "0xffffu << (t & 16)"
        return Step(f"__syncwarp({mask});", [list(range(t, t + width)) for t in range(0, BLOCKS * THREADS, width)])
    thread, space, word = rng.choice(threads), rng.choice("sg"), rng.randrange(WORDS)
    kind = rng.choice(["read", "write", "atomic"])
    cell = f"{space}[{word}]"
    statement = {"read": f"sink(load({cell}))", "write": f"store({cell}, {number + 1})", "atomic": f"add({cell})"}[kind]
    return Step(f"if (t == {thread}) {statement};", [[thread]], space, word, kind)


def has_race(steps: list[Step]) -> bool:
    predecessors: dict[int, set[int]] = {thread: set() for thread in range(BLOCKS * THREADS)}
    for number, step in enumerate(steps):
        if not step.kind:
            for group in step.groups:
                everything = set().union(*(predecessors[thread] for thread in group))
                predecessors.update({thread: set(everything) for thread in group})
            continue
        thread = step.groups[0][0]
        for before, other in enumerate(steps[:number]):
            if (other.space, other.word) != (step.space, step.word) or before in predecessors[thread]:
                continue
            in_other_block = step.space == "s" and other.groups[0][0] // THREADS != thread // THREADS
            if not in_other_block and (other.kind != step.kind or step.kind == "write"):
                return True
        predecessors[thread].add(number)
    return False


PRELUDE = """
#define GENERIC(cell) "l"(&cell)
#define load(cell) ({ int v; asm volatile("ld.u32 %0, [%1];" : "=r"(v) : GENERIC(cell) : "memory"); v; })
#define store(cell, v) asm volatile("st.u32 [%0], %1;" :: GENERIC(cell), "r"(v) : "memory")
#define add(cell) asm volatile("red.add.u32 [%0], 1000;" :: GENERIC(cell) : "memory")
#define sink(v) (void)(v)
"""


class RandomRaces(CommandTest):
    def test_exactly_the_racy_kernels_are_reported(self) -> None:
        rng = random.Random(5)
        source, launches, racy = PRELUDE, "", set()
        for k in range(KERNELS):
            threads = rng.sample([0, 1, 15, 16, 31, 32, 40, 64, 65], 3)
            steps = [random_step(rng, threads, number) for number in range(16)]
            racy |= {f"k{k}"} if has_race(steps) else set()
            body = "\n".join(step.text for step in steps)
            source += f"""__global__ void k{k}(int* g) {{
                __shared__ int s[{WORDS}];
                if (threadIdx.x < {WORDS}) s[threadIdx.x] = 0;
                __syncthreads();
                int t = blockIdx.x * {THREADS} + threadIdx.x;\n{body}\n}}\n"""
            launches += f"cudaMemset(g, 0, 64); k{k}<<<{BLOCKS}, {THREADS}>>>(g);\n"
        self.write("a.cu", f"{source}int main() {{ int* g; cudaMalloc(&g, 64);\n{launches}cudaFree(g); }}")
        self.assertTrue(KERNELS / 5 < len(racy) < KERNELS * 4 / 5, len(racy))
        for options in ([], ["--seed", "3"]):
            self.start(SIMT, "check", "--json", "report.json", "a.cu", *options, status=1)
            found = {(finding["kind"], finding["kernel"]) for finding in self.report()["findings"]}
            self.assertEqual(found, {("race", kernel) for kernel in racy})


if __name__ == "__main__":
    main_with_compiler()
