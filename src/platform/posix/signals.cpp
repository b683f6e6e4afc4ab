#include "platform/signals.h"

#include <array>
#include <atomic>
#include <csignal>

namespace pipelint::platform {
namespace {

constexpr std::array kHeldSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<int> received_signal = 0;

}  // namespace

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

struct HeldSignals::Handlers : std::array<struct sigaction, kHeldSignals.size()> {};

HeldSignals::HeldSignals() : before_(std::make_unique<Handlers>()) {
  struct sigaction note{};
  note.sa_handler = [](int signal) { received_signal = signal; };
  note.sa_flags = SA_RESTART;
  for (size_t at = 0; at < kHeldSignals.size(); ++at) {
    struct sigaction& before = (*before_)[at];
    sigaction(kHeldSignals[at], nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(kHeldSignals[at], &note, nullptr);  // as under nohup
  }
}

HeldSignals::~HeldSignals() {
  for (size_t at = 0; at < kHeldSignals.size(); ++at) sigaction(kHeldSignals[at], &(*before_)[at], nullptr);
  if (const int signal = received_signal.exchange(0)) raise(signal);
}

bool HeldSignals::has_one() const { return received_signal != 0; }

}  // namespace pipelint::platform
