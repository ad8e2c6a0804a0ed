#include "ptx/fat_binary.hpp"

#include "target.hpp"

void simt::fuzz::run_target(std::string_view input) { ptx::extract_ptx(std::as_bytes(std::span(input)), 90); }
