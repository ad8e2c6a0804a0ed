#include "ptx/image.hpp"

#include "target.hpp"

void simt::fuzz::run_target(std::string_view input) { ptx::extract_ptx(input, 90); }
