#pragma once

#include <spinney/fit/auto/auto_train.hpp>
#include <spinney/loss/softmax.hpp>

#include "auto/shops.hpp"

namespace test {

/// Of a short `auto_train`, with every kind of derived column.
inline std::uint64_t auto_bits(const MatrixView& X, const Numbers& y, const DatasetOptions& data,
                               const Execution& execution) {
  const AutoOptions one_wave{.keep_going = [](double) { return false; }};
  const AutoFit fit = auto_train(X, y, Softmax{3}, data, one_wave, execution);
  return detail::Digest().add(fit.model.to_bytes(), fit.loss).value;
}

inline std::uint64_t auto_bits(const Execution& execution) {
  const Table table = shops(4, 300);
  return auto_bits(table.X, table.classes(3), table.options, execution);
}

/// A change that means to alter `auto_train`'s models changes this.
inline constexpr std::uint64_t reference_auto_bits = 0xf1ecf60f6f169fc9;

}  // namespace test
