// How values pass through an instruction, for the analyses that follow them.
#pragma once

#include "isa/form.hpp"

namespace simt::isa {

struct Flow {
    enum class Kind : u8 {
        Computes,
        Rearranges,  ///< Each bit of the result is a constant or a bit of one of the first `data_sources`.
        Selects,     ///< The first source where the third holds, else the second.
        Shuffles,    ///< The first source, from another lane.
        Exchanges,   ///< Each bit of a result is a bit of some source in some lane.
        Multiplies,  ///< Matrices.
        Masks,       ///< `and`
        Merges,      ///< `or`
        Carries,     ///< No bit of the result depends on a higher bit of a source.
    };

    Kind kind = Kind::Computes;
    u8 data_sources = 0;
};

Flow flow_of(const Form& form, const Modifiers& modifiers);

}  // namespace simt::isa
