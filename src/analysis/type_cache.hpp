#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace simt::analysis {

/// Holds at most one object of each type, so that a plug-in can keep state in an owner that does not know the type.
/// get() is thread-safe; an object that launches change must do its own locking.
class TypeCache {
public:
    /// Constructs the object from `arguments` on the first call, and ignores them on later calls.
    template <class T, class... Arguments>
    T& get(const Arguments&... arguments) {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<void>& object = objects_[typeid(T)];
        if (!object) object = std::make_shared<T>(arguments...);
        return *static_cast<T*>(object.get());
    }

private:
    std::mutex mutex_;
    std::map<std::type_index, std::shared_ptr<void>> objects_;
};

}  // namespace simt::analysis
