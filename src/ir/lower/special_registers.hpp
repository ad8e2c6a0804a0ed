#pragma once

#include <optional>
#include <string_view>

#include "ir/kernel.hpp"

namespace simt::ir {

std::optional<Special> special_register(std::string_view name);
std::string_view name_of(Special special);

/// Whether PTX has a special register of that name, which we lack.
bool is_missing_special_register(std::string_view name);

}  // namespace simt::ir
