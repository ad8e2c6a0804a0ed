// Maths functions that a module calls but does not define, because it was compiled without the toolkit's libdevice.
#pragma once

#include <string_view>

#include "isa/table.hpp"

namespace simt::isa {

/// The function of that name, such as `__nv_sinf`, as a Compute form with one result; or null.
const Form* library_function(std::string_view name);

/// Adds a function to the library's table. `op` is its arithmetic for one lane: `[](f32 x) { return ...; }`.
template <class Op>
void add_library_function(Table& table, std::string_view name, Op /*op*/) {
    table.add<Lanewise<Op>>(name, {}, Lanewise<Op>::scalar());
}

}  // namespace simt::isa
