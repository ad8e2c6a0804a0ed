#pragma once

#include <stdexcept>
#include <string>

namespace simt {

/// simt cannot do what it was asked. A fault of the simulated program is a Finding instead.
class Failure : public std::runtime_error {
public:
    enum class Kind {
        Usage,        ///< A bad option, setting or input file.
        Compile,      ///< The device compiler refused the program.
        InvalidPtx,   ///< No GPU would run it.
        Unsupported,  ///< A GPU would run it; simt does not.
        System,       ///< The host let us down: a full disk, no threads.
    };

    /// `message` is complete, with its file and line, and is shown to the user as it stands.
    Failure(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

    Kind kind() const { return kind_; }

private:
    Kind kind_;
};

}  // namespace simt
