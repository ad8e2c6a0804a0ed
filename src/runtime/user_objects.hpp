// User objects: counted references to something of the program's, which graphs keep alive until their last launch ends.
#pragma once

#include <mutex>

#include "runtime/graph.hpp"

namespace simt::runtime {

/// Any thread may use it. Its destructor queues the program's, which runs as a stream's callback does.
class UserObject : public std::enable_shared_from_this<UserObject> {
public:
    UserObject(Context& context, UserObjectId id, void (*destroy)(void*), void* argument);
    UserObject(const UserObject&) = delete;
    UserObject& operator=(const UserObject&) = delete;
    ~UserObject();

    // These count the references that the program holds itself. The caller must hold a pointer to this object.
    void retain(u32 count);
    void release(u32 count);
    /// The program's destructor does not run before this point.
    void use_until(std::shared_ptr<backend::SyncPoint> point);

private:
    Context& context_;
    const UserObjectId id_;
    Command destruction_;
    std::mutex mutex_;
    u64 count_ = 0;
    std::shared_ptr<UserObject> self_;  ///< Set while the program has references.
};

// Each throws a CallError for a bad handle, and for a count that is 0, too large, or more than its owner has.

UserObjectId create_user_object(Context& context, void (*destroy)(void*), void* argument, u32 count);
std::shared_ptr<UserObject> find_user_object(Context& context, UserObjectId id);
/// With `moves`, the graph takes the references from the program.
void retain_user_object(Context& context, Graph& graph, UserObjectId id, u32 count, bool moves);
void release_user_object(Graph& graph, UserObjectId id, u32 count);

}  // namespace simt::runtime
