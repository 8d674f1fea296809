#pragma once

#include <random>

namespace test {

/// Uses none of std's distributions, so its numbers are the same everywhere.
class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  /// From 0 to count - 1.
  int below(int count) { return static_cast<int>(engine_() % count); }
  /// In [0, 1), and exact as a float.
  double unit() { return below(1 << 20) * 0x1p-20; }
  double signed_unit() { return unit() - 0.5; }
  bool chance(double p) { return unit() < p; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace test
