// What the stand-ins for NVIDIA's libraries share: library calls in C++, errors, and tables of handles.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "api/library_call/library_call.h"

namespace simt::libraries {

/// Why a function failed. Each library maps these to its own statuses.
enum class Problem {
    BadHandle,
    InvalidValue,
    Unsupported,
    BadOperand,
    BadStream,
    NotCapturable,
    DeviceError,
    OutOfMemory,
    NotInitialized,
    Internal,
};

/// Thrown inside a library's function, and caught by guarded().
struct Error {
    Problem problem = Problem::Internal;
    std::string reason;  ///< What the user is told. It is empty if they have been told already.
    int status = 0;      ///< The library's own status, where `problem` does not decide it.
};

/// Refuses the call, as NVIDIA's library does, unless `condition` holds. `reason` reads like "lda is less than m".
inline void require(bool condition, const char* reason, int status = 0) {
    if (!condition) throw Error{Problem::InvalidValue, reason, status};
}

/// Fails by name: "`function` is not supported: simt does not have `what`".
[[noreturn]] void unsupported(std::string what);

/// Call this in a catch block. It tells the user what went wrong in `function`.
Error report_current_exception(const char* function) noexcept;

/// Runs the body of a library's function. Returns 0, which is success in every library, or else the error's own status
/// or `status_of(problem)`.
template <class Status, class Body>
Status guarded(const char* function, Status (*status_of)(Problem), Body&& body) noexcept {
    try {
        body();
        return Status{};
    } catch (...) {
        const Error error = report_current_exception(function);
        return error.status != 0 ? static_cast<Status>(error.status) : status_of(error.problem);
    }
}

enum Access : std::uint32_t {
    Read = SimtAccessRead,
    Write = SimtAccessWrite,
    ReadWrite = Read | Write,
    /// For an operand of which only some elements are read, such as a triangular matrix.
    ReadSome = Read | static_cast<std::uint32_t>(SimtAccessMayBeUnwritten),
    ReadSomeAndWrite = ReadSome | Write,
};

/// A box of elements in device, managed or pinned memory.
struct Operand {
    /// `count` elements that lie `stride` elements apart.
    struct Dimension {
        std::uint64_t count = 1;
        std::uint64_t stride = 1;
    };

    std::string name;  ///< As the library's manual calls the argument.
    const void* address = nullptr;
    Access access = Read;
    std::uint32_t element_bytes = 1;
    /// None for a scalar, `{{n, incx}}` for a vector, and `{{m, 1}, {n, lda}, {batch, stride}}` for matrices.
    std::vector<Dimension> dimensions;
    std::uint32_t alignment = 0;  ///< 0 means the size of an element.
};

/// Host pointers to the operands of a call that its stream has reached. They have the operands' own strides, and are
/// null for an operand with no elements.
class Operands {
public:
    explicit Operands(SimtOperands* operands) : operands_(operands) {}

    template <class T = void>
    T* get(std::uint32_t index) const {
        return static_cast<T*>(simt_library_operand(operands_, index));
    }
    /// Adds an operand whose address or use depends on what is in device memory. Throws if it is bad.
    template <class T = void>
    T* map(const Operand& operand) const {
        return static_cast<T*>(map_bytes(operand));
    }

private:
    void* map_bytes(const Operand& operand) const;

    SimtOperands* operands_;
};

struct Call {
    const char* library = "";
    const char* function = "";
    void* stream = nullptr;
    std::vector<Operand> operands;
    bool waits = false;  ///< Set this if `compute` hands a result to the host.
};

/// Queues the call, or throws. `compute` runs later on any thread, and again at each launch of a graph that captured
/// it, so it must hold its arguments by value.
void submit(const Call& call, std::function<void(const Operands&)> compute);

/// A library's live objects, so that a bad handle is an error and not a crash. Handles count from 1 and are never
/// reused. Any thread may use it.
template <class Object>
class Handles {
public:
    /// The one table for this type. It is never destroyed, since the program's static destructors may use it.
    static Handles& table() {
        static auto* const handles = new Handles;
        return *handles;
    }

    std::uintptr_t add(std::shared_ptr<Object> object) {
        const std::scoped_lock lock(mutex_);
        objects_[++last_] = std::move(object);
        return last_;
    }

    std::shared_ptr<Object> find(std::uintptr_t handle) const {
        const std::scoped_lock lock(mutex_);
        const auto found = objects_.find(handle);
        if (found == objects_.end()) throw Error{Problem::BadHandle, kBadHandle};
        return found->second;
    }

    void erase(std::uintptr_t handle) {
        const std::scoped_lock lock(mutex_);
        if (objects_.erase(handle) == 0) throw Error{Problem::BadHandle, kBadHandle};
    }

private:
    static constexpr const char* kBadHandle = "the handle was never created, or has been destroyed";

    mutable std::mutex mutex_;
    std::uintptr_t last_ = 0;
    std::map<std::uintptr_t, std::shared_ptr<Object>> objects_;
};

}  // namespace simt::libraries
