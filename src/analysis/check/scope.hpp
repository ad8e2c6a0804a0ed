#pragma once

#include "ir/kernel.hpp"

namespace simt::analysis {

/// The threads with respect to which an access is atomic, or for which a fence takes effect.
enum class Scope : u8 {
    None,    ///< A plain access.
    Polled,  ///< A volatile store with no fence before it. It counts as atomic only for a loop that polls it.
    Block,
    Device,
};

/// Whether `outer` takes in every thread that `inner` does.
constexpr bool includes(Scope outer, Scope inner) {
    const auto breadth = [](Scope scope) {
        switch (scope) {
            case Scope::None: return 0;
            case Scope::Polled: return 1;
            case Scope::Block: return 2;
            case Scope::Device: break;
        }
        return 3;
    };
    return breadth(outer) >= breadth(inner);
}

/// The scope of a load, store or atomic. An access is *strong* if this is not None: that is, if it is atomic, volatile,
/// relaxed, acquire or release.
inline Scope scope_of(const ir::Instruction& access) {
    using enum isa::Modifier;
    const bool is_strong = access.operation() == isa::Operation::Atomic ||
                           access.modifiers.has_any(Relaxed, Acquire, Release, Volatile, Cv);
    return !is_strong ? Scope::None : access.modifiers.has(Cta) ? Scope::Block : Scope::Device;
}

}  // namespace simt::analysis
