// The options with which a program loads or links device code. Both of CUDA's APIs number them alike.
#pragma once

#include <functional>
#include <string_view>

namespace simt::api {

/// Checks the options, and writes the results that they ask for. The program's two arrays must outlive this object.
class JitOptions {
public:
    JitOptions(unsigned count, const void* options, void** values);

    /// Runs `work`. If that throws, its message goes to the error log.
    void run(const std::function<void()>& work) const;

private:
    struct Log {
        char* buffer = nullptr;
        std::size_t capacity = 0;
        void** length = nullptr;  ///< The value that gave the capacity, and that receives the length.

        void write(std::string_view text) const;
    };

    Log info_log_;
    Log error_log_;
    void** milliseconds_ = nullptr;
};

}  // namespace simt::api
