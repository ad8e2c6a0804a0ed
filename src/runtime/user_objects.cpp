#include "runtime/user_objects.hpp"

#include <climits>

#include "runtime/process.hpp"

namespace simt::runtime {
namespace {

void require_count(u32 count, u64 owned = INT_MAX) {
    require(count > 0 && count <= INT_MAX);
    if (count > owned) throw Misuse(ErrorCode::InvalidValue, "it releases more references than are held");
}

}  // namespace

UserObject::UserObject(Context& context, UserObjectId id, void (*destroy)(void*), void* argument)
    : context_(context),
      id_(id),
      destruction_{backend::HostCall{destroy, argument, /*runs_after_error=*/true}, calling_line()} {}

UserObject::~UserObject() {
    context_.objects().user_objects.erase(id_);
    try {
        enqueue(context_, *context_.backend().create_stream(backend::StreamKind::NonBlocking), std::move(destruction_));
    } catch (const std::exception& error) {
        Process::get().recorder().failure(error.what());
    }
}

void UserObject::retain(u32 count) {
    require_count(count);
    const std::lock_guard lock(mutex_);
    count_ += count;
    self_ = shared_from_this();
}

void UserObject::release(u32 count) {
    const std::lock_guard lock(mutex_);
    require_count(count, count_);
    count_ -= count;
    if (count_ == 0) self_ = nullptr;
}

void UserObject::use_until(std::shared_ptr<backend::SyncPoint> point) {
    const std::lock_guard lock(mutex_);
    destruction_.after.push_back(std::move(point));
}

UserObjectId create_user_object(Context& context, void (*destroy)(void*), void* argument, u32 count) {
    require(destroy != nullptr);
    require_count(count);
    const auto id = context.objects().new_id<UserObjectId>();
    const auto object = std::make_shared<UserObject>(context, id, destroy, argument);
    object->retain(count);
    context.objects().user_objects.set(id, object);
    return id;
}

std::shared_ptr<UserObject> find_user_object(Context& context, UserObjectId id) {
    auto object = context.objects().user_objects.find(id).value_or(std::weak_ptr<UserObject>()).lock();
    if (!object) throw Misuse(ErrorCode::InvalidValue, "the user object was never created, or has been destroyed");
    return object;
}

void retain_user_object(Context& context, Graph& graph, UserObjectId id, u32 count, bool moves) {
    require_count(count);
    const auto object = find_user_object(context, id);
    if (moves) object->release(count);
    graph.user_objects.try_emplace(id, Graph::References{object}).first->second.count += count;
}

void release_user_object(Graph& graph, UserObjectId id, u32 count) {
    const auto found = graph.user_objects.find(id);
    require_count(count, found == graph.user_objects.end() ? 0 : found->second.count);
    found->second.count -= count;
    if (found->second.count == 0) graph.user_objects.erase(found);
}

}  // namespace simt::runtime
