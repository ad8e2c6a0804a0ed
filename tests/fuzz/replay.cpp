// In place of libFuzzer: gives a target each file that is named.
#include <cstdio>
#include <span>

#include "support/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, std::size_t size);

int main(int argc, char** argv) {
    for (const char* path : std::span(argv + 1, argv + argc)) {
        std::puts(path);
        const std::string input = simt::read_file(path);
        LLVMFuzzerTestOneInput(reinterpret_cast<const unsigned char*>(input.data()), input.size());
    }
    return argc > 1 ? 0 : 1;
}
