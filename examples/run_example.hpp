#pragma once

#include <cstdio>
#include <exception>

/// The exit status for `main`. An error is printed.
inline int run_example(void (*example)()) {
  try {
    example();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
