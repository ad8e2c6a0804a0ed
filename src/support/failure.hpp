#pragma once

#include <stdexcept>
#include <string>

namespace simt {

/// Thrown when simt cannot do what it was asked. A fault in the simulated program is a Finding instead.
class Failure : public std::runtime_error {
public:
    enum class Kind {
        Usage,        ///< An option, a setting or an input file is bad.
        Compile,      ///< The device compiler refused the program.
        InvalidPtx,   ///< The PTX is wrong, so no GPU would run it.
        Unsupported,  ///< A GPU would run the program, but simt cannot.
        System,       ///< The host ran out of something, such as disk space or threads.
    };

    /// `message` is complete, with its file and line, and is shown to the user as it stands.
    Failure(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

    Kind kind() const { return kind_; }

private:
    Kind kind_;
};

}  // namespace simt
