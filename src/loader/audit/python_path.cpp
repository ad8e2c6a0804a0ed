#include "loader/audit/python_path.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "loader/hooks.hpp"

namespace simt::loader {

// An audit library has its own copy of the C library. It shares the array of variables with the program, so it can
// replace a variable, but not add one.
void restore_python_path() {
    const char* startup = std::getenv(kPythonStartupVariable);
    const char* path = std::getenv("PYTHONPATH");
    if (startup == nullptr || path == nullptr || std::string_view(path).starts_with(startup)) return;
    char* variable = nullptr;
    if (asprintf(&variable, "PYTHONPATH=%s%s%s", startup, *path == '\0' ? "" : ":", path) > 0) putenv(variable);
}

}  // namespace simt::loader
