#pragma once

#include <cstdint>

#include "spinney/model/forest.hpp"

namespace spinney::detail {

/// What the engines for single rows keep of a leaf, and hand back.
union LeafWord {
  double value;
  /// Instead, for every leaf of a forest that has any vector leaves.
  const double* values;
};

/// The forest must outlive the words.
class LeafWords {
 public:
  explicit LeafWords(const Forest& forest) : by_address_(forest.has_vector_leaves()) {}

  LeafWord operator()(const Tree& tree, std::int32_t leaf) const {
    const double* values = tree.values_at(leaf).data();
    return by_address_ ? LeafWord{.values = values} : LeafWord{.value = *values};
  }

 private:
  bool by_address_;
};

}  // namespace spinney::detail
