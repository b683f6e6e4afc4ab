#include "platform/threads.h"

#include <process.h>

#include <cstdint>
#include <memory>
#include <utility>

#include "platform/windows/system.h"

namespace pipelint::platform {
namespace {

using Body = std::function<void()>;

unsigned __stdcall run_body(void* argument) {
  const std::unique_ptr<Body> body(static_cast<Body*>(argument));
  (*body)();
  return 0;
}

// Closing the handle leaves the thread running.
File start_thread(size_t stack_bytes, Body body) {
  auto* const handed_over = new Body(std::move(body));
  const uintptr_t thread = _beginthreadex(nullptr, static_cast<unsigned>(stack_bytes), run_body, handed_over,
                                          STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread != 0) return File(static_cast<Stream::Handle>(thread));
  delete handed_over;
  return {};
}

}  // namespace

bool run_on_thread(size_t stack_bytes, std::function<void()> body) {
  const File thread = start_thread(stack_bytes, std::move(body));
  if (thread) WaitForSingleObject(handle_of(thread), INFINITE);
  return static_cast<bool>(thread);
}

bool start_detached_thread(size_t stack_bytes, std::function<void()> body) {
  return static_cast<bool>(start_thread(stack_bytes, std::move(body)));
}

// A job's limit counts only the memory that is committed, and a stack is merely reserved.
size_t memory_limit() { return SIZE_MAX; }

}  // namespace pipelint::platform
