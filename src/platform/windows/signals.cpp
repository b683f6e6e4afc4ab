#include "platform/signals.h"

#include <mutex>

#include "platform/windows/system.h"

namespace pipelint::platform {
namespace {

std::mutex holders_mutex;
int holders = 0;
bool is_interrupted = false;

// It runs on a thread of its own. When the console is being closed, the process ends as soon as it returns.
BOOL WINAPI hold_back(DWORD /*event*/) {
  {
    const std::scoped_lock lock(holders_mutex);
    if (holders == 0) return FALSE;
    is_interrupted = true;
  }
  Sleep(INFINITE);
  return TRUE;
}

}  // namespace

// Windows has no such signals: the write fails.
void ignore_write_signals() {}

struct HeldSignals::Handlers {};

HeldSignals::HeldSignals() {
  [[maybe_unused]] static const BOOL is_installed = SetConsoleCtrlHandler(hold_back, TRUE);
  const std::scoped_lock lock(holders_mutex);
  ++holders;
}

HeldSignals::~HeldSignals() {
  const std::scoped_lock lock(holders_mutex);
  if (--holders == 0 && is_interrupted) ExitProcess(CONTROL_C_EXIT);
}

bool HeldSignals::has_one() const {
  const std::scoped_lock lock(holders_mutex);
  return is_interrupted;
}

}  // namespace pipelint::platform
