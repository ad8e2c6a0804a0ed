// Stands in for libFuzzer in the ordinary tests: runs the target on each file named, and on seeded mutations of it.
#include <fmt/core.h>

#include <cstdio>
#include <random>
#include <span>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "target.hpp"

namespace {

constexpr unsigned kMutationsPerFile = 500;

std::string mutated(std::string input, unsigned seed) {
    if (input.empty()) return input;
    std::mt19937 random(seed);
    const std::size_t at = random() % input.size();
    const std::size_t from = random() % input.size();
    const std::size_t length = 1 + random() % 16;
    switch (random() % 4) {
        case 0: input.resize(at); break;
        case 1: input[at] = static_cast<char>(input[at] ^ 1 << random() % 8); break;
        case 2: input.erase(at, length); break;
        default: input.replace(at, length, input.substr(from, length));
    }
    return input;
}

bool is_accepted(std::string_view input) try {
    simt::fuzz::run_target(input);
    return true;
} catch (const simt::Failure&) {
    return false;
}

}  // namespace

int main(int argc, char** argv) {
    unsigned accepted_files = 0;
    unsigned refused_mutations = 0;
    for (const char* path : std::span(argv + 1, argv + argc)) {
        fmt::print(stderr, "{}\n", path);
        const std::string input = simt::read_file(path);
        accepted_files += is_accepted(input) ? 1 : 0;
        for (unsigned seed = 0; seed < kMutationsPerFile; ++seed)
            refused_mutations += is_accepted(mutated(input, seed)) ? 0 : 1;
    }
    fmt::print("{} files accepted, {} mutations refused\n", accepted_files, refused_mutations);
    // A target that treats all inputs alike is not reading them.
    return accepted_files > 0 && refused_mutations > 0 ? 0 : 1;
}
