// Wrappers of NVIDIA's run-time compilers, NVRTC and nvJitLink, which make their cubins carry PTX.
//
// A wrapper changes no status. If it cannot add the PTX, the program gets NVIDIA's own cubin, and loading that says
// what is missing.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "support/log.hpp"
#include "support/types.hpp"

namespace simt::compilers {

/// An nvrtcResult or an nvJitLinkResult.
using Status = int;
inline constexpr Status kSuccess = 0;

/// An nvrtcProgram or an nvJitLinkHandle.
using Handle = void*;

// These return the wrapper of the function of that name, or null if it needs none.
void* nvrtc_wrapper(std::string_view name);
void* nvjitlink_wrapper(std::string_view name);

/// NVIDIA's own function. The name is the one in its manual, with no version.
void* original_function(const std::string& name);

template <class... Arguments>
Status call_original(const std::string& name, Arguments... arguments) {
    return reinterpret_cast<Status (*)(Arguments...)>(original_function(name))(arguments...);
}

/// Reads one of a handle's outputs through the pair of functions `getter`Size and `getter`. Empty if there is none.
std::string original_output(const std::string& getter, Handle handle);

// These answer for such a pair with `output`, or pass the call on to NVIDIA's function if that is empty.
Status answer_size(const std::string& getter, Handle handle, const std::string& output, std::size_t* size);
Status answer_content(const std::string& getter, Handle handle, const std::string& output, char* buffer);

/// Runs our own part of a wrapper, from which no exception may reach the program.
template <class Action>
void attempt(Action action) noexcept try {
    action();
} catch (const std::exception& error) {
    log::debug(error.what());
}

}  // namespace simt::compilers
