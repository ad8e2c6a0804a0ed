// How a failed call of the runtime API or of the driver API is reported.
#pragma once

#include "runtime/error.hpp"

namespace simt::api {

/// How one API shows errors to the program.
struct ErrorCodes {
    int (*number_of)(runtime::ErrorCode code);
    const char* (*name_of)(int number);
    const char* never_read;  ///< Ends the sentence "The call returned X, and ...".
};

/// Call this in a catch block. It reports the exception if it deserves that, and returns its number in `api`.
/// `launch_return_address` is set for a `<<<>>>` launch, which drops the number.
int report_failed_call(const ErrorCodes& api, const char* function, const void* launch_return_address = nullptr);

/// The program has asked for the text of an error, so it must have looked at what some call returned.
void note_error_named(int number) noexcept;

}  // namespace simt::api
