#include <sys/mman.h>
#include <unistd.h>

#include "backend/recording/reader.hpp"
#include "support/failure.hpp"

extern "C" int LLVMFuzzerTestOneInput(const simt::u8* data, std::size_t size) try {
    static const int file = memfd_create("recording", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) < 0) return -1;
    simt::backend::recording::Reader reader("/proc/self/fd/" + std::to_string(file));
    for (std::size_t i = 0; i < reader.launch_count(); ++i) reader.launch(i);
    return 0;
} catch (const simt::Failure&) {
    return 0;
}
