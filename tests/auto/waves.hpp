#pragma once

#include <spinney/fit/auto/auto_options.hpp>

namespace test {

/// Options that cancel after so many waves of rounds, which keeps a test short.
inline spinney::AutoOptions for_waves(int waves, spinney::AutoOptions options = {.effort = 1}) {
  options.keep_going = [waves](double) mutable { return --waves > 0; };
  return options;
}

}  // namespace test
