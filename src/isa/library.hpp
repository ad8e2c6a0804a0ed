// The functions that a module may call without defining them: the device heap, the device runtime, and the maths
// functions of a module that was compiled without the toolkit's libdevice.
#pragma once

#include <string_view>

#include "isa/form.hpp"

namespace simt::isa {

/// Returns the function of that name, such as `__nv_sinf` or `malloc`, as a Compute form, or null if there is none.
const Form* library_function(std::string_view name);

}  // namespace simt::isa
