// Makes the target that SPINNEY_FUZZ_TARGET names into a libFuzzer program.

#include <cstddef>
#include <cstdint>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::SPINNEY_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}
