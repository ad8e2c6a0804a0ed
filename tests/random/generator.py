"""Random kernels, each as CUDA source and as a Python function that works out what it must give.

The Python side runs a statement for all its threads before the next. It knows nothing of PTX or of reconvergence.
"""

import random
from dataclasses import dataclass, field

THREADS, BLOCKS, WORDS, VARIABLES = 80, 2, 256, 4
WORD = 0xFFFFFFFF
INPUT = [i * i * 2654435761 + i & WORD for i in range(WORDS)]


def signed(value):
    return value - (value >> 31 << 32)


OPERATIONS = [
    ("({} + {})", lambda a, b: a + b),
    ("({} - {})", lambda a, b: a - b),
    ("({} * {})", lambda a, b: a * b),
    ("({} ^ {})", lambda a, b: a ^ b),
    ("({} & {})", lambda a, b: a & b),
    ("({} << ({} & 31))", lambda a, b: a << (b & 31)),
    ("({} >> ({} & 31))", lambda a, b: a >> (b & 31)),
    ("unsigned(int({}) >> ({} & 31))", lambda a, b: signed(a) >> (b & 31)),
    ("({} / ({} | 1))", lambda a, b: a // (b | 1)),
    ("min({}, {})", min),
    ("unsigned(max(int({}), int({})))", lambda a, b: max(signed(a), signed(b))),
    ("unsigned(1ULL * {} * {} >> 19)", lambda a, b: a * b >> 19),
    ("unsigned(float({} & 2047) * float({} & 2047) + 1.0F)", lambda a, b: (a & 2047) * (b & 2047) + 1),
    ("unsigned(double({}) * 0.5 + double({} & 255))", lambda a, b: a // 2 + (b & 255)),
    ("in[({} + {}) % kWords]", lambda a, b: INPUT[(a + b) % WORDS]),
    (
        "unsigned(reinterpret_cast<const unsigned char*>(in)[({} ^ {}) % kWords * 4])",
        lambda a, b: INPUT[(a ^ b) % WORDS] & 255,
    ),
]
CONDITIONS = [
    ("{} < {}", lambda a, b: a < b),
    ("int({}) >= int({})", lambda a, b: signed(a) >= signed(b)),
    ("({} + {}) % 3 == 0", lambda a, b: (a + b & WORD) % 3 == 0),
    ("({} ^ {}) % 11 != 0", lambda a, b: (a ^ b) % 11 != 0),
]


@dataclass(eq=False)
class Thread:
    t: int
    v: list
    cells: list  # The block's shared memory.
    left: str = ""  # Why it skips statements: "break", "continue" or "return".
    counters: dict = field(default_factory=dict)


def run_all(statements, threads):
    for _, run in statements:
        run([thread for thread in threads if not thread.left])


def warps_of(threads):
    return [[thread for thread in threads if thread.t // 32 == warp] for warp in range(-(-THREADS // 32))]


class Generator:
    """Expressions and statements are pairs of source text and a function."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = []

    def value(self, depth=2):
        roll = self.random.random()
        if depth > 0 and roll < 0.6:
            return self.combined(OPERATIONS, depth - 1)
        number = self.random.choice([0, 1, 4, 7, 32, 0x80000001, self.random.getrandbits(32)])
        index = self.random.randrange(VARIABLES)
        leaves = [(f"v{index}", lambda x: x.v[index])] * 4 + [(f"{number}U", lambda x: number), ("t", lambda x: x.t)]
        leaves += [(f"in[t + {number % 99}]", lambda x: INPUT[x.t + number % 99])]
        leaves += [(name, lambda x, name=name: x.counters[name]) for name in self.loops]
        return self.random.choice(leaves)

    def combined(self, table, depth=1):
        (form, function), (left, a), (right, b) = self.random.choice(table), self.value(depth), self.value(depth)
        return form.format(left, right), lambda x: function(a(x), b(x)) & WORD

    def assignment(self):
        index, (text, value) = self.random.randrange(VARIABLES), self.value()

        def run(threads):
            for thread in threads:
                thread.v[index] = thread.v[index] * 3 + value(thread) & WORD

        return f"v{index} = v{index} * 3 + {text};", run

    def branch(self, depth, mask):
        text, holds = self.combined(CONDITIONS)
        taken, other = (f"m{depth}", f"({mask} & ~m{depth})") if mask else (None, None)
        sides = [self.block(depth + 1, taken), self.block(depth + 1, other) if self.random.random() < 0.5 else []]

        def run(threads):
            chosen = [thread for thread in threads if holds(thread)]
            run_all(sides[0], chosen)
            run_all(sides[1], [thread for thread in threads if thread not in chosen])

        vote = f"const unsigned m{depth} = __ballot_sync({mask}, {text}); " if mask else ""
        return f"{{ {vote}if ({text}) {{ {source_of(sides[0])} }} else {{ {source_of(sides[1])} }} }}", run

    def loop(self, depth):
        name, (text, limit) = f"i{depth}", self.value(1)
        self.loops.append(name)
        body = self.block(depth + 1, None)
        self.loops.pop()

        def run(threads):
            limits = {thread: limit(thread) % 6 for thread in threads}
            for i in range(6):
                inside = [thread for thread in threads if i < limits[thread] and not thread.left]
                for thread in inside:
                    thread.counters[name] = i
                run_all(body, inside)
                for thread in inside:
                    thread.left = "" if thread.left == "continue" else thread.left
            for thread in threads:
                thread.left = "" if thread.left == "break" else thread.left

        return f"for (unsigned {name} = 0, n = {text} % 6; {name} < n; ++{name}) {{ {source_of(body)} }}", run

    def jump(self, word, prefix=""):
        text, value = self.value(1)

        def run(threads):
            for thread in threads:
                thread.left = word if (value(thread) + thread.t & WORD) % 7 == 0 else ""

        test = f"({text} + t) % 7 == 0"
        return f"{prefix.format(test)}if ({test}) {'FINISH' if word == 'return' else word};", run

    def shuffle(self, mask):
        index, (text, lane_of) = self.random.randrange(VARIABLES), self.value(1)

        def run(threads):
            for warp in warps_of(threads):
                offered = {thread.t % 32: thread.v[index] for thread in warp}
                for thread in warp:
                    thread.v[index] = thread.v[index] + offered.get(lane_of(thread) % 32, 1) & WORD

        take = f"const unsigned from = {text} % 32, got = __shfl_sync({mask}, v{index}, from);"
        return f"{{ {take} v{index} += {mask} >> from & 1 ? got : 1; }}", run

    def exchange(self):
        index, (text, place) = self.random.randrange(VARIABLES), self.value(1)
        adds = self.random.random() < 0.5

        def run(threads):
            for thread in threads:
                at = place(thread) % THREADS if adds else thread.t
                thread.cells[at] = thread.v[index] + (thread.cells[at] if adds else 0) & WORD
            for thread in threads:
                thread.v[index] ^= thread.cells[(place(thread) + 1 & WORD) % THREADS]

        put = f"atomicAdd(&cells[{text} % kThreads], v{index})" if adds else f"cells[t] = v{index}"
        return f"{put}; __syncthreads(); v{index} ^= cells[({text} + 1) % kThreads]; __syncthreads();", run

    def block(self, depth, mask):
        """`mask` names the lanes that are here together, where the kernel can know them."""
        makers = [self.assignment] * 3
        makers += [lambda: self.branch(depth, mask), lambda: self.branch(depth, mask), lambda: self.loop(depth)] * (
            depth < 4
        )
        makers += [lambda: self.jump(self.random.choice(["break", "continue"]))] * bool(self.loops)
        makers += [lambda: self.shuffle(mask)] * bool(mask)
        makers += [lambda: self.jump("return")] * (self.may_return and not mask)
        if depth == 0:
            makers += [self.exchange, lambda: self.jump("return", "live = __ballot_sync(live, !({})); ")]
        return [self.random.choice(makers)() for _ in range(self.random.randint(1, 3) if depth else 7)]

    def kernel(self):
        """Threads return from anywhere only in its last part, after which no mask is needed."""
        self.may_return = False
        body = self.block(0, "live")
        self.may_return = True
        return body + self.block(1, None)


def source_of(statements):
    return "\n".join(text for text, _ in statements)


def hash_of(statements):
    total = 0
    for block in range(BLOCKS):
        cells = list(range(THREADS))
        threads = [Thread(t, [INPUT[t], t, block, INPUT[block]], cells) for t in range(THREADS)]
        run_all(statements, threads)
        for thread in threads:
            total = total * 31 + (thread.v[0] ^ thread.v[1] * 3 ^ thread.v[2] * 5 ^ thread.v[3] * 7) & WORD
    return total


def program(seeds):
    """The source of a program with a kernel for each seed, and what it must print."""
    kernels = {seed: Generator(seed).kernel() for seed in seeds}
    source = f"""#include <cstdio>
constexpr unsigned kThreads = {THREADS}, kBlocks = {BLOCKS}, kWords = {WORDS};
#define FINISH {{ out[blockIdx.x * kThreads + t] = v0 ^ v1 * 3 ^ v2 * 5 ^ v3 * 7; return; }}
"""
    for seed, statements in kernels.items():
        source += f"""__global__ void kernel{seed}(const unsigned* in, unsigned* out) {{
__shared__ unsigned cells[kThreads];
const unsigned t = threadIdx.x;
unsigned v0 = in[t], v1 = t, v2 = blockIdx.x, v3 = in[blockIdx.x], live = t < 64 ? ~0U : (1U << kThreads % 32) - 1;
cells[t] = t;
__syncthreads();
{source_of(statements)}
FINISH
}}
"""
    source += f"""int main() {{
unsigned *in, *out, host[kWords];
cudaMalloc(&in, sizeof host), cudaMalloc(&out, sizeof host);
for (unsigned i = 0; i < kWords; ++i) host[i] = i * i * 2654435761U + i;
cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
for (auto* kernel : {{{", ".join(f"kernel{seed}" for seed in kernels)}}}) {{
    kernel<<<kBlocks, kThreads>>>(in, out);
    cudaMemcpy(host, out, kBlocks * kThreads * 4, cudaMemcpyDeviceToHost);
    unsigned total = 0;
    for (unsigned i = 0; i < kBlocks * kThreads; ++i) total = total * 31 + host[i];
    std::printf("%u\\n", total);
}}
cudaFree(in), cudaFree(out);
}}
"""
    return source, [str(hash_of(statements)) for statements in kernels.values()]
