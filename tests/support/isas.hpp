#pragma once

#include <spinney/base/simd/isa.hpp>
#include <vector>

namespace test {

inline std::vector<spinney::Isa> supported_isas() {
  using spinney::Isa;
  std::vector<Isa> isas;
  for (const Isa isa : {Isa::portable, Isa::avx2, Isa::avx512}) {
    if (is_supported(isa)) isas.push_back(isa);
  }
  return isas;
}

}  // namespace test
