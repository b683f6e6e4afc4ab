// Usage: TARGET=name fuzz [libFuzzer's arguments]
#include <pthread.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "base/parallel.h"
#include "fuzz/targets.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*run)(const uint8_t*, size_t));

namespace {

void (*target)(std::string_view) = nullptr;

// libFuzzer notices a hang only if its alarm rings on the thread that it runs on.
void set_alarm_mask(int how) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(how, &alarm, nullptr);
}

int run_target(const uint8_t* bytes, size_t size) noexcept {
  target({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const char* name = std::getenv("TARGET");
  const auto& targets = pipelint::testing::fuzz_targets();
  if (name == nullptr || !targets.contains(name)) {
    std::fputs("TARGET must name a target of tests/fuzz/targets.cpp\n", stderr);
    return 2;
  }
  target = targets.at(name);
  setenv("PIPELINT_THREADS", "1", 1);
  set_alarm_mask(SIG_BLOCK);
  int status = 0;
  pipelint::run_on_worker_stack([&] {
    set_alarm_mask(SIG_UNBLOCK);
    status = LLVMFuzzerRunDriver(&argc, &argv, run_target);
  });
  return status;
}
