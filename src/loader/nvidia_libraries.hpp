// NVIDIA's libraries, and what simt does with each when a program is linked and when it is loaded.
#pragma once

#include <span>
#include <string_view>

namespace simt::loader {

inline constexpr const char* kRuntimeLibrary = "libsimt.so";

enum class Treatment {
    Replaced,   ///< One of simt's libraries defines its functions, or the commonest of them.
    Wrapped,    ///< It needs no GPU, so NVIDIA's own runs, with some functions wrapped.
    Refused,    ///< A call of one of its functions fails by name.
    Unlinked,   ///< Like Refused in what simt links. A program that loads NVIDIA's own may use it.
    NotNeeded,  ///< It is left out when simt links a program.
};

struct NvidiaLibrary {
    const char* title;
    std::string_view names;     ///< Each NAME of a libNAME.so that belongs to it, separated by spaces.
    std::string_view prefixes;  ///< How its functions' names begin, separated by spaces.
    Treatment treatment;
    const char* replacement = nullptr;  ///< The library of simt's that has its functions, or their wrappers.
    int unsupported_status = 0;         ///< What a function returns to say that it is not supported.

    /// Whether a program may name a function of this library that simt does not define.
    bool lacks_functions() const {
        if (treatment == Treatment::Replaced) return std::string_view(replacement) != kRuntimeLibrary;
        return treatment == Treatment::Refused || treatment == Treatment::Unlinked;
    }
};

inline constexpr std::size_t kMostLibraries = 32;

std::span<const NvidiaLibrary> nvidia_libraries();

/// The library of `-lNAME`, in its shared or static form, or null.
const NvidiaLibrary* library_named(std::string_view name);
/// The library of a path such as "lib/libcublas.so.13", or null.
const NvidiaLibrary* library_of_file(std::string_view path);
/// The library whose prefix `function` has, or null. `cudaMalloc` has one; `cudafy` and `curve` have none.
const NvidiaLibrary* library_of_function(std::string_view function);

/// Whether one of these libraries' functions returns the text of an error, and not a status.
bool returns_text(std::string_view function);
/// Whether it returns such a text or the library's version, and so needs no GPU.
bool needs_no_gpu(std::string_view function);

/// What follows the last slash.
std::string_view file_name(std::string_view path);
/// The NAME of "folder/libNAME.so.1" or "libNAME.a", or "".
std::string_view name_in_path(std::string_view path);

}  // namespace simt::loader
