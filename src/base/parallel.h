#pragma once

#include <cstddef>
#include <functional>

namespace pipelint {

// Calls work(0) to work(count - 1) on all cores, each thread with limits::kWorkerStackBytes of
// stack. A call from inside `work` runs in place. The exception of the lowest index is rethrown.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

// Runs `work` on a thread with a worker's stack, and waits for it.
void run_on_worker_stack(const std::function<void()>& work);

}  // namespace pipelint
