#pragma once

#include <cstddef>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/core/grow/fixed_point.hpp"

namespace spinney::detail {

/// Lends histograms. It allocates them on first need, up to its capacity, and keeps them for
/// later trees.
class HistogramPool {
 public:
  HistogramPool(std::size_t cells, std::size_t capacity) : cells_(cells), capacity_(capacity) {}

  [[nodiscard]] std::size_t available() const { return free_.size() + capacity_ - all_.size(); }

  /// Its contents are undefined. The last one given back comes first, as it may still be in cache.
  Cell* take() {
    if (free_.empty()) return all_.emplace_back(cells_).data();
    Cell* histogram = free_.back();
    free_.pop_back();
    return histogram;
  }

  /// Sets `histogram` to null, which it may already be.
  void give_back(Cell*& histogram) {
    if (histogram != nullptr) free_.push_back(histogram);
    histogram = nullptr;
  }

  void give_back_all() {
    free_.clear();
    for (std::size_t i = all_.size(); i > 0; --i) free_.push_back(all_[i - 1].data());
  }

 private:
  std::size_t cells_;
  std::size_t capacity_;
  std::vector<Buffer<Cell>> all_;
  std::vector<Cell*> free_;
};

}  // namespace spinney::detail
