#pragma once

#include <iostream>

namespace frozen {

inline int failures = 0;

inline void expect(bool is_so, const char* claim, int line) {
  if (is_so) return;
  std::cerr << "line " << line << ": not so: " << claim << '\n';
  ++failures;
}

}  // namespace frozen

#define EXPECT(...) frozen::expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
