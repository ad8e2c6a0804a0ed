// Makes every Python that a program starts load simt's package, which adapts GPU frameworks as they are imported.
#pragma once

#include <string>

#include "toolchain/installation.hpp"
#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

bool is_python_script(const std::string& path);

/// The path of the `python3` on PATH. Throws a Failure if there is none.
std::string find_python(const std::string& script);

/// Sets the command's variables. They rely on a symbolic link that this function makes in `folder`.
void set_up_python(Command& command, const Installation& installation, const std::string& folder);

/// Where frameworks keep what they build under simt. If the user has no cache, this lasts as long as the run.
std::string python_cache_folder();

}  // namespace simt::toolchain
