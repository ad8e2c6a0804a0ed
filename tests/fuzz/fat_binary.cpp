#include "ptx/fat_binary.hpp"

#include "support/failure.hpp"

extern "C" int LLVMFuzzerTestOneInput(const simt::u8* data, std::size_t size) try {
    simt::ptx::extract_ptx(std::as_bytes(std::span(data, size)), 90);
    return 0;
} catch (const simt::Failure&) {
    return 0;
}
