// The C interface through which code outside libsimt.so computes on the host over device memory, in a stream's order.
// The stand-ins for NVIDIA's libraries use it, and so does the Python package. It is private to one build of simt.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum SimtLibraryStatus {
    SimtLibrarySuccess = 0,
    SimtLibraryBadOperand = 1,  ///< A finding has said which, and why.
    SimtLibraryBadStream = 2,
    SimtLibraryNotCapturable = 3,
    SimtLibraryDeviceError = 4,  ///< Earlier work, or this call, has left a sticky error.
    SimtLibraryOutOfMemory = 5,
    SimtLibraryNotInitialized = 6,
    SimtLibraryFailure = 7,
};

/// The bits of SimtOperand::access.
enum SimtAccess {
    SimtAccessRead = 1,
    SimtAccessWrite = 2,
    /// The call only moves these bytes, or reads only some of them, so `check` accepts unwritten ones.
    SimtAccessMayBeUnwritten = 4,
};

struct SimtDimension {
    uint64_t count;
    uint64_t pitch;  ///< In bytes.
};

/// A box of device, managed or pinned memory: `width` contiguous bytes, repeated along each dimension. The dimensions
/// may come in any order. A box with no bytes is never checked, and its host pointer is null.
struct SimtOperand {
    const char* name;
    const void* address;  ///< The lowest address in the box.
    uint64_t width;
    const struct SimtDimension* dimensions;
    uint32_t dimension_count;
    uint32_t access;
    uint32_t alignment;  ///< What the address must be a multiple of, or 0.
};

/// Everything that this points to is copied.
struct SimtLibraryCall {
    const char* library;   ///< As reports name it, such as "cuBLAS".
    const char* function;  ///< Such as "cublasSgemm".
    void* stream;          ///< A cudaStream_t or CUstream. Null is the legacy stream.
    const struct SimtOperand* operands;
    uint32_t operand_count;
    int32_t line;
    const char* file;  ///< The user's line. If it is null, the line is found by walking the stack.
};

/// The host's access to the operands of a call that its stream has reached.
struct SimtOperands;

/// Queues a call, or adds it to the graph that is being captured. `compute` runs each time that the stream reaches it,
/// on any thread, and must make no CUDA call. `release`, unless it is null, is called exactly once, when `state` is no
/// longer needed, even if this function fails. With `waits`, the function returns after `compute` has run, so that it
/// can hand results to the host. Such a call cannot be captured.
enum SimtLibraryStatus simt_library_submit(const struct SimtLibraryCall* call,
                                           void (*compute)(struct SimtOperands* operands, void* state),
                                           void (*release)(void* state), void* state, int waits);

/// The blocking form, for a caller that computes on its own thread. It waits for the stream, and cannot be captured.
/// After a success, the caller computes and then calls simt_library_end().
enum SimtLibraryStatus simt_library_begin(const struct SimtLibraryCall* call, struct SimtOperands** operands);
enum SimtLibraryStatus simt_library_end(struct SimtOperands* operands);

/// Where the host finds the call's operand number `index`, with the same pitches. Operands that overlap on the device
/// overlap on the host too.
void* simt_library_operand(struct SimtOperands* operands, uint32_t index);
/// Adds an operand that could not be known before, such as one whose address is in device memory. If it is bad, the
/// caller must give up, and a queued call leaves a sticky error, as the library's kernel would on a GPU.
enum SimtLibraryStatus simt_library_map(struct SimtOperands* operands, const struct SimtOperand* operand, void** host);

/// Reports something that simt cannot do, which makes the `simt` command exit with status 2.
void simt_library_report_failure(const char* message);
/// Tells the user why `function` has returned an error status. This is no finding, since the program may expect it.
void simt_library_report_refusal(const char* function, const char* reason);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
