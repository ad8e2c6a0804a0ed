#pragma once

#include <pthread.h>

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/types.hpp"

namespace simt::runtime {

struct ContextHandle;

/// This thread's own `State`. Unlike a thread_local object, it still exists while static destructors run.
template <class State>
State& per_thread() {
    thread_local State* current = nullptr;
    if (current == nullptr) {
        // A key's destructor runs after the thread's thread_local objects are gone, and never for the thread that calls
        // exit().
        static pthread_key_t key;
        static const bool has_key =
            pthread_key_create(&key, [](void*) { delete std::exchange(current, nullptr); }) == 0;
        current = new State;
        if (has_key) pthread_setspecific(key, current);
    }
    return *current;
}

/// What the runtime keeps for each host thread.
struct ThreadState {
    ThreadState();

    const u64 id;  ///< Never reused.
    int device = 0;
    std::vector<std::shared_ptr<ContextHandle>> context_stack;
    bool in_host_call = false;
    CaptureMode capture_mode = CaptureMode::Global;
    std::map<u32, std::shared_ptr<backend::Stream>> default_streams;  ///< The per-thread default stream, by device.
};

ThreadState& this_thread();

}  // namespace simt::runtime
