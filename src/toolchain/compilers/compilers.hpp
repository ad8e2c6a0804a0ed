// Finding device compilers, and choosing one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "toolchain/cache/cache.hpp"

namespace simt::toolchain {

/// How the answer of `simt cc --version` starts.
inline constexpr std::string_view kStandInBanner = "simt cc, standing in for";

/// Set while simt asks a compiler its version. A `simt cc` that finds it must not ask others in turn: it may be one.
inline constexpr const char* kProbeVariable = "SIMT_COMPILER_PROBE";

struct Compiler {
    enum class Kind { Nvcc, Clang };

    Kind kind = Kind::Nvcc;
    std::string path;
    std::string version;  ///< `13.0.88`
    std::string problem;  ///< Why it cannot be used; empty if it can.

    int major_version() const;
    /// `nvcc 13.0.88`
    std::string name() const;
};

/// Those on PATH, usable or not: nvcc, then each clang, newest first. Versions are remembered in the cache.
std::vector<Compiler> find_compilers(const Cache& cache);

struct Choice {
    Compiler compiler;
    std::string reason;
    std::vector<Compiler> passed_over;  ///< Would have been chosen but for their problems.
};

/// `request` is `nvcc`, `clang`, a program's name or path, or empty for the best. Throws a Failure that says what to
/// do.
Choice choose_compiler(const std::string& request, const Cache& cache);

}  // namespace simt::toolchain
