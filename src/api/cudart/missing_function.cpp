// What a call to a closed library's function reaches, if simt has no such function.
#include <fmt/core.h>

#include "api/cudart/entry.hpp"
#include "loader/hooks.hpp"
#include "loader/nvidia_libraries.hpp"
#include "runtime/process.hpp"

using namespace simt;

std::intptr_t simt_missing_function(const char* name) {
    const loader::NvidiaLibrary* const library = loader::library_of_function(name);
    // A program asks for this text as it reports the error that it has just been given.
    if (loader::returns_text(name)) return reinterpret_cast<std::intptr_t>("not supported by simt");
    try {
        const std::string cause = library == nullptr ? "simt does not have this function"
                                  : library->treatment == loader::Treatment::Replaced
                                      ? fmt::format("simt has only part of {}", library->title)
                                      : fmt::format("{} only runs on a real GPU", library->title);
        runtime::Process::get().recorder().failure(
            fmt::format("{} is not supported: {}\n  the call returned an error", name, cause));
    } catch (...) {
        cudart::fail_call(name);
    }
    return library == nullptr ? 1 : library->unsupported_status;
}
