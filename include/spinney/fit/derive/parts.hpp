#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/folds.hpp"

namespace spinney::detail {

/// Bit p stands for part p.
using PartSet = std::uint32_t;

/// A dataset's rows, dealt into a few parts.
struct Parts {
  std::size_t count = 0;
  std::vector<std::uint8_t> of_row;

  [[nodiscard]] PartSet all() const { return (PartSet{1} << count) - 1; }
  [[nodiscard]] PartSet part_with(std::size_t row) const { return PartSet{1} << of_row[row]; }
  [[nodiscard]] bool holds(PartSet set, std::size_t row) const {
    return (set & part_with(row)) != 0;
  }
};

/// The rows that each fold holds out are a part.
inline Parts parts_from(const Dataset& data, std::span<const Fold> folds) {
  Parts parts{folds.size(), std::vector<std::uint8_t>(data.rows())};
  for (std::size_t f = 0; f < folds.size(); ++f) {
    for (const Row row : contents_of(data).row_data.kept.find(folds[f].held_out))
      parts.of_row[row] = static_cast<std::uint8_t>(f);
  }
  return parts;
}

}  // namespace spinney::detail
