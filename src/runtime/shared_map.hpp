#pragma once

#include <map>
#include <mutex>
#include <optional>

namespace simt::runtime {

/// A map that any thread may use. Values go in and out by copy.
template <class Key, class Value>
class SharedMap {
public:
    void set(Key key, Value value) {
        const std::lock_guard lock(mutex_);
        values_.insert_or_assign(key, std::move(value));
    }

    std::optional<Value> find(Key key) const {
        const std::lock_guard lock(mutex_);
        const auto found = values_.find(key);
        return found == values_.end() ? std::nullopt : std::optional(found->second);
    }

    bool erase(Key key) {
        const std::lock_guard lock(mutex_);
        return values_.erase(key) > 0;
    }

    void clear() {
        const std::lock_guard lock(mutex_);
        values_.clear();
    }

private:
    mutable std::mutex mutex_;
    std::map<Key, Value> values_;
};

}  // namespace simt::runtime
