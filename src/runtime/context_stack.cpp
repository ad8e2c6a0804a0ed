#include "runtime/context_stack.hpp"

#include <algorithm>

#include "runtime/allocation.hpp"
#include "runtime/context.hpp"
#include "runtime/objects.hpp"
#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

std::shared_ptr<ContextHandle> add_handle(Context& context) {
    auto handle = std::make_shared<ContextHandle>();
    handle->id = context.objects().new_id<ContextId>();
    handle->device = context.ordinal();
    context.objects().contexts.handles.set(handle->id, handle);
    return handle;
}

/// The last context of a device takes all of the device's state with it, a sticky error included.
void reset_if_unused(Context& context) {
    const auto uses_device = [&](const auto& entry) {
        return entry.second->device == context.ordinal() && entry.second->is_active;
    };
    if (std::ranges::none_of(context.objects().contexts.handles.all(), uses_device)) context.reset();
}

/// The device must be idle.
struct DestroyObject {
    Context& context;

    void operator()(Address address) const {
        if (const auto range = context.memory().find(address)) release(context, *range, HostLine::capture());
    }
    void operator()(StreamId id) const { destroy_stream(context, id); }
    void operator()(EventId id) const { destroy_event(context, id); }
    void operator()(ModuleId id) const { unload_module(id); }
};

}  // namespace

std::shared_ptr<ContextHandle> make_primary_context(Context& context) {
    std::shared_ptr<ContextHandle> primary = add_handle(context);
    primary->is_primary = true;
    return primary;
}

void retain_primary_context(Context& context) {
    ++context.primary()->references;
    context.primary()->is_active = true;
}

void retain_primary_context_once(Context& context) {
    if (!context.primary()->is_retained_implicitly.exchange(true)) ++context.primary()->references;
    context.primary()->is_active = true;
}

void release_primary_context(Context& context) {
    ContextHandle& primary = *context.primary();
    s64 before = primary.references;
    do {
        if (before == 0) throw Misuse(ErrorCode::InvalidContext, "the primary context has not been retained");
    } while (!primary.references.compare_exchange_weak(before, before - 1));
    if (before > 1) return;
    primary.is_retained_implicitly = false;
    reset_primary_context(context);
}

void reset_primary_context(Context& context) {
    context.primary()->is_active = false;
    context.primary()->flags = 0;
    reset_if_unused(context);
}

ContextId create_context(Context& context, unsigned flags) {
    const std::shared_ptr<ContextHandle> handle = add_handle(context);
    handle->flags = flags;
    handle->is_active = true;
    push_context(handle);
    return handle->id;
}

void destroy_context(Context& context, ContextId id) {
    const std::shared_ptr<ContextHandle> handle = find_context(context, id);
    if (handle->is_primary) throw Misuse(ErrorCode::InvalidContext, "a primary context is released, not destroyed");
    Context& device = context_of(handle->device);
    device.backend().drain();
    device.flush_output();
    ContextTables& tables = context.objects().contexts;
    require(tables.handles.erase(id), ErrorCode::InvalidContext);
    handle->is_active = false;
    if (top_context() == handle.get()) pop_context();
    for (const auto& [object, owner] : tables.owners.all()) {
        if (owner == id && tables.owners.erase(object)) std::visit(DestroyObject{device}, object);
    }
    reset_if_unused(device);
}

std::shared_ptr<ContextHandle> find_context(Context& context, ContextId id) {
    const auto handle = context.objects().contexts.handles.find(id);
    if (!handle) throw Misuse(ErrorCode::InvalidContext, "the context was never created, or has been destroyed");
    return *handle;
}

void push_context(std::shared_ptr<ContextHandle> handle) {
    ThreadState& thread = this_thread();
    thread.device = static_cast<int>(handle->device);
    thread.context_stack.push_back(std::move(handle));
}

std::shared_ptr<ContextHandle> pop_context() {
    ThreadState& thread = this_thread();
    if (thread.context_stack.empty()) return nullptr;
    std::shared_ptr<ContextHandle> popped = std::move(thread.context_stack.back());
    thread.context_stack.pop_back();
    if (const ContextHandle* top = top_context()) thread.device = static_cast<int>(top->device);
    return popped;
}

ContextHandle* top_context() {
    const auto& stack = this_thread().context_stack;
    return stack.empty() ? nullptr : stack.back().get();
}

ContextHandle& active_context() {
    ContextHandle* const top = top_context();
    if (top == nullptr) {
        throw Misuse(ErrorCode::InvalidContext,
                     "this thread has no current context\nCall cuCtxCreate, or cuCtxSetCurrent with a context.");
    }
    if (!top->is_active)
        throw Misuse(ErrorCode::ContextDestroyed, "this thread's current context has been destroyed or reset");
    return *top;
}

void use_primary_context(Context& context) {
    retain_primary_context_once(context);
    pop_context();
    push_context(context.primary());
}

void ensure_current_context(Context& context) {
    const ContextHandle* const top = top_context();
    if (top != nullptr && !top->is_primary) {
        active_context();
    } else if (top == nullptr || !top->is_active || !top->is_retained_implicitly) {
        use_primary_context(context);
    }
}

void adopt(Context& context, OwnedObject object) {
    const ContextHandle* const top = top_context();
    if (top != nullptr && !top->is_primary && top->device == context.ordinal())
        context.objects().contexts.owners.set(object, top->id);
}

void disown(Context& context, OwnedObject object) { context.objects().contexts.owners.erase(object); }

ContextId owner_of(Context& context, OwnedObject object) {
    return context.objects().contexts.owners.find(object).value_or(context.primary()->id);
}

}  // namespace simt::runtime
