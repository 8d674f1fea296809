#include "cli/signals.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <iostream>

#include "cli/refusal.hpp"

namespace cli {
namespace {

constexpr std::array watched{SIGINT, SIGTERM, SIGHUP};
std::array<void (*)(int), watched.size()> earlier_handlers{};
std::atomic<int> last_signal = 0;

void note_signal(int number) { last_signal = number; }

}  // namespace

SignalWatch::SignalWatch() {
  for (std::size_t i = 0; i < watched.size(); ++i) {
    earlier_handlers[i] = std::signal(watched[i], note_signal);
    const bool under_nohup = watched[i] == SIGHUP && earlier_handlers[i] == SIG_IGN;
    if (under_nohup) std::signal(SIGHUP, SIG_IGN);
  }
}

SignalWatch::~SignalWatch() {
  if (last_signal != 0) return;  // the program is ending, and a repeat must not cut that short
  for (std::size_t i = 0; i < watched.size(); ++i) std::signal(watched[i], earlier_handlers[i]);
}

int noted_signal() { return last_signal; }

void survive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

void flush_output() {
  if (std::cout.flush()) return;
  if (errno == EPIPE) {
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  }
  throw Refusal("cannot write to standard output");
}

}  // namespace cli
