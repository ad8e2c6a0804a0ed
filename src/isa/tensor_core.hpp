#pragma once

#include "isa/form.hpp"

namespace simt::isa {

/// Carries out Form::product with the arithmetic of an H100's tensor cores, which is not IEEE's.
PerUnit<Handler> product_handler();

}  // namespace simt::isa
