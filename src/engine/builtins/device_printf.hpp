// Device `printf` and `assert`.
#pragma once

#include "engine/launch.hpp"

namespace simt::engine {

/// Keeps one entry, with a count, for each place that calls printf.
void add_garbled(std::vector<GarbledFormat>& formats, const GarbledFormat& format);

/// The slots are the result, the format and the address of the packed arguments.
void device_printf(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active);

/// The slots are the condition's text, the file, the line and the function.
void report_failed_assertion(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active);

}  // namespace simt::engine
