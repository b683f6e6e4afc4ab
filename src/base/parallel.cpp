#include "base/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include "base/limits.h"

namespace pipelint {
namespace {

thread_local bool inside_parallel_for = false;

size_t thread_count() {
  const char* setting = std::getenv("PIPELINT_THREADS");
  const size_t asked = setting != nullptr ? std::strtoul(setting, nullptr, 10) : 0;
  return std::clamp<size_t>(asked != 0 ? asked : std::thread::hardware_concurrency(), 1, 64);
}

// std::thread cannot be given a stack size. `body` must not throw.
void run_threads(size_t count, std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, limits::kWorkerStackBytes);
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  std::vector<pthread_t> threads;
  for (pthread_t thread{};
       threads.size() < count && pthread_create(&thread, &attributes, start, &body) == 0;) {
    threads.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  if (threads.empty()) throw std::runtime_error("cannot start a thread");
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  if (count == 0) return;
  if (inside_parallel_for) {
    for (size_t index = 0; index < count; ++index) work(index);
    return;
  }
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  size_t failed_index = count;
  run_threads(std::min(count, thread_count()), [&] {
    inside_parallel_for = count > 1;
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed_index) failure = std::current_exception();
        failed_index = std::min(failed_index, index);
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void run_on_worker_stack(const std::function<void()>& work) {
  parallel_for(1, [&](size_t) { work(); });
}

}  // namespace pipelint
