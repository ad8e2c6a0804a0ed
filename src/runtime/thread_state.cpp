#include "runtime/thread_state.hpp"

#include <pthread.h>

#include <atomic>
#include <utility>

namespace simt::runtime {
namespace {

thread_local ThreadState* current = nullptr;

// Runs when a thread ends, after its thread_local objects are gone, but not for the thread that calls exit().
void destroy_current(void* /*state*/) { delete std::exchange(current, nullptr); }

}  // namespace

ThreadState& this_thread() {
    if (current == nullptr) {
        static std::atomic<u64> last_id = 0;
        static pthread_key_t key;
        static const bool has_key = pthread_key_create(&key, destroy_current) == 0;
        current = new ThreadState{.id = ++last_id};
        if (has_key) pthread_setspecific(key, current);
    }
    return *current;
}

}  // namespace simt::runtime
