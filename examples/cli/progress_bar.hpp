#pragma once

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>
#include <utility>

#include "spinney/fit/monitor.hpp"

namespace cli {

/// Draws on standard error: in place on a terminal, and a line for each tenth in a log.
class ProgressBar {
 public:
  /// `watched` names the rows that the curves are measured on.
  explicit ProgressBar(std::string watched = "") : watched_(std::move(watched)) {}

  /// The first curve's last value follows the bar.
  void show(long done, long wanted, std::span<const spinney::Curve> history = {}) {
    const long steps = on_terminal_ ? 200 : 10;
    const long step = steps * done / wanted;
    if (step == shown_step_) return;
    shown_step_ = step;
    constexpr std::size_t width = 30;
    std::string bar(width * done / wanted, '#');
    bar.resize(width, '.');
    std::cerr << (on_terminal_ ? "\r\033[K[" : "[") << bar << "] " << done << '/' << wanted;
    if (!history.empty()) {
      std::cerr << "  " << watched_ << ' ' << history[0].name << ' ' << history[0].values.back();
    }
    if (!on_terminal_) std::cerr << '\n';
  }

  void close() const {
    if (on_terminal_ && shown_step_ > 0) std::cerr << '\n';
  }

  /// Since it was made.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::string watched_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  long shown_step_ = 0;
};

}  // namespace cli
