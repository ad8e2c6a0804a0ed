// Finding what pip has installed, without the cost of starting a Python.
#pragma once

#include <string>
#include <vector>

namespace simt {

/// The paths of all copies of `file`, which is relative to site-packages. The environments are searched in this order:
/// that of this process if it is a Python, the one that simt is installed in, and that of the python3 on PATH.
std::vector<std::string> find_in_python_packages(const std::string& file);

}  // namespace simt
