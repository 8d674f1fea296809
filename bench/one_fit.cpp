// The C++ side of from_frames.py. For each number of threads on standard input, it bins and trains
// flights with the defaults, from a ready matrix, and prints the seconds of the clock and the CPU.

#include <chrono>
#include <ctime>
#include <exception>
#include <iostream>
#include <spinney/train.hpp>

#include "workload.hpp"

int main() try {
  const std::optional<bench::Workload> flights = bench::load_workload("flights");
  if (!flights) return 1;
  for (int threads = 0; std::cin >> threads;) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    const spinney::Execution execution{.threads = threads};
    const spinney::Dataset data(flights->train.dense, flights->train.labels,
                                {.categorical = flights->categorical}, execution);
    (void)spinney::train(data, spinney::BinaryLogLoss{}, {}, execution);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << elapsed.count() << ' '
              << static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC << std::endl;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
