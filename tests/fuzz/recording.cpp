#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "backend/recording/reader.hpp"
#include "target.hpp"

void simt::fuzz::run_target(std::string_view input) {
    static const int file = memfd_create("recording", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, input.data(), input.size(), 0) < 0)
        throw std::system_error(errno, std::generic_category());
    backend::recording::Reader reader("/proc/self/fd/" + std::to_string(file));
    for (std::size_t i = 0; i < reader.launch_count(); ++i) reader.launch(i);
}
