#include "platform/threads.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace pipelint::platform {
namespace {

using Body = std::function<void()>;

std::optional<pthread_t> start_thread(size_t stack_bytes, Body body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const auto start = [](void* argument) -> void* {
    const std::unique_ptr<Body> own(static_cast<Body*>(argument));
    (*own)();
    return nullptr;
  };
  auto* const handed_over = new Body(std::move(body));
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, start, handed_over);
  pthread_attr_destroy(&attributes);
  if (error == 0) return thread;
  delete handed_over;
  return std::nullopt;
}

}  // namespace

bool run_on_thread(size_t stack_bytes, std::function<void()> body) {
  const auto thread = start_thread(stack_bytes, std::move(body));
  if (thread) pthread_join(*thread, nullptr);
  return thread.has_value();
}

bool start_detached_thread(size_t stack_bytes, std::function<void()> body) {
  const auto thread = start_thread(stack_bytes, std::move(body));
  if (thread) pthread_detach(*thread);
  return thread.has_value();
}

size_t memory_limit() {
  size_t least = SIZE_MAX;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) least = std::min<size_t>(least, limit.rlim_cur);
  }
  return least;
}

}  // namespace pipelint::platform
