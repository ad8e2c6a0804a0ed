#pragma once

#include <map>
#include <mutex>
#include <optional>

namespace simt {

/// A thread-safe map. Values are copied in and out, so no reference outlives the lock.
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

    template <class Predicate>
    void erase_if(Predicate should_erase) {
        const std::lock_guard lock(mutex_);
        std::erase_if(values_, [&](const auto& entry) { return should_erase(entry.second); });
    }

    std::map<Key, Value> all() const {
        const std::lock_guard lock(mutex_);
        return values_;
    }

    void clear() {
        const std::lock_guard lock(mutex_);
        values_.clear();
    }

private:
    mutable std::mutex mutex_;
    std::map<Key, Value> values_;
};

}  // namespace simt
