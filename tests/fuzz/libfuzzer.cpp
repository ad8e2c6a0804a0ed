#include "support/failure.hpp"
#include "target.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
    simt::fuzz::run_target({data, size});
    return 0;
} catch (const simt::Failure&) {
    return 0;
}
