// Contexts as a program sees them: each device's primary context, those that the program creates, and each thread's
// stack of current ones. All contexts of a device share its one Context, and differ only in what they own.
#pragma once

#include <atomic>
#include <variant>

#include "runtime/modules.hpp"
#include "support/shared_map.hpp"

namespace simt::runtime {

enum class ContextId : u64 { None = 0 };

struct ContextHandle {
    ContextId id{};
    u32 device = 0;
    bool is_primary = false;
    /// False once it is destroyed. A primary context becomes active again when it is next retained.
    std::atomic<bool> is_active = false;
    std::atomic<unsigned> flags = 0;  ///< These have no effect, but the program can read them back.

    // Only a primary context has these.
    std::atomic<s64> references = 0;
    std::atomic<bool> is_retained_implicitly = false;  ///< retain_primary_context_once() holds a reference.
};

/// What destroying a context destroys with it. An address stands for the allocation that starts there.
using OwnedObject = std::variant<Address, StreamId, EventId, ModuleId>;

struct ContextTables {
    SharedMap<ContextId, std::shared_ptr<ContextHandle>> handles;
    SharedMap<OwnedObject, ContextId> owners;  ///< What is not listed belongs to its device's primary context.
};

/// Makes the primary context of `context`'s device, which is not yet active.
std::shared_ptr<ContextHandle> make_primary_context(Context& context);
void retain_primary_context(Context& context);
/// For an API that hides contexts, which holds one reference however often it asks.
void retain_primary_context_once(Context& context);
/// Releasing the last reference resets it. Throws a Misuse if it has none.
void release_primary_context(Context& context);
/// Resets the device too, unless a created context is still using that.
void reset_primary_context(Context& context);

/// The new context is pushed on this thread's stack.
ContextId create_context(Context& context, unsigned flags);
void destroy_context(Context& context, ContextId id);
/// Throws a Misuse unless the context is a primary one, or has been created and not destroyed.
std::shared_ptr<ContextHandle> find_context(Context& context, ContextId id);

// The context at the top of this thread's stack decides the thread's current device.
void push_context(std::shared_ptr<ContextHandle> handle);
/// Null if the stack is empty.
std::shared_ptr<ContextHandle> pop_context();
/// Null if the stack is empty. The context may have been destroyed.
ContextHandle* top_context();
/// The same, but throws a Misuse unless there is one and it is active.
ContextHandle& active_context();

/// Replaces the top of the stack with the device's primary context, and activates that.
void use_primary_context(Context& context);
/// For an API that hides contexts: uses the primary one unless this thread has another.
void ensure_current_context(Context& context);

/// Gives a new object to this thread's current context.
void adopt(Context& context, OwnedObject object);
void disown(Context& context, OwnedObject object);
/// `context` is that of the object's device.
ContextId owner_of(Context& context, OwnedObject object);

}  // namespace simt::runtime
