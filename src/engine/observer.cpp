#include "engine/observer.hpp"

namespace simt::engine {

u64 WarpEvent::value(std::size_t index, unsigned lane) const {
    const isa::Type type = instruction().sources[index].type;
    switch (isa::storage_of(type)) {
        case isa::Storage::Predicate: return *source<Mask>(index) >> lane & 1;
        case isa::Storage::Narrow: return source<u32>(index)[lane] & isa::low_bits(isa::bits_of(type));
        default: return source<u64>(index)[lane];
    }
}

}  // namespace simt::engine
