#include "isa/vector_unit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/failure.hpp"

namespace simt::isa {
namespace {

constexpr std::array<std::string_view, 3> kNames = {"baseline", "avx2", "avx512"};

VectorUnit widest() {
#ifdef __x86_64__
    __builtin_cpu_init();  // We may be running before the constructor that would call it.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512cd");
        return avx512 ? VectorUnit::Avx512 : VectorUnit::Avx2;
    }
#endif
    return VectorUnit::Baseline;
}

}  // namespace

VectorUnit choose_vector_unit(std::string_view name) {
    if (name.empty()) return widest();
    const auto* const found = std::find(kNames.begin(), kNames.end(), name);
    if (found == kNames.end()) {
        throw Failure(Failure::Kind::Usage,
                      fmt::format("no vector unit is called '{}': use baseline, avx2 or avx512", name));
    }
    const auto unit = static_cast<VectorUnit>(found - kNames.begin());
    if (unit > widest()) {
        throw Failure(Failure::Kind::Usage, fmt::format("this CPU has no {}; its widest vector unit is {}", name,
                                                        kNames[static_cast<std::size_t>(widest())]));
    }
    return unit;
}

}  // namespace simt::isa
