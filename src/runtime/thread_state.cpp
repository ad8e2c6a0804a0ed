#include "runtime/thread_state.hpp"

#include <atomic>

namespace simt::runtime {
namespace {

std::atomic<u64> last_thread_id = 0;

}  // namespace

ThreadState::ThreadState() : id(++last_thread_id) {}

ThreadState& this_thread() { return per_thread<ThreadState>(); }

}  // namespace simt::runtime
