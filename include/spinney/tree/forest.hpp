#pragma once

#include <cstddef>
#include <vector>

#include "spinney/core/link.hpp"
#include "spinney/core/schema.hpp"
#include "spinney/tree/tree.hpp"

namespace spinney {

/// Everything that a model knows. Tree t adds to output t mod outputs, in round t / outputs.
struct Forest {
  Schema schema = {};
  Link link = Link::identity;
  /// One for each output: the scores after no rounds. The first round's leaves include them.
  std::vector<double> start_scores = {};
  std::vector<Tree> trees = {};

  bool operator==(const Forest&) const = default;

  [[nodiscard]] std::size_t outputs() const { return start_scores.size(); }
  [[nodiscard]] std::size_t rounds() const { return trees.size() / outputs(); }

  /// 0 unless the link gives probabilities of classes.
  [[nodiscard]] std::size_t classes() const {
    if (link == Link::softmax) return outputs();
    return link == Link::sigmoid && outputs() == 1 ? 2 : 0;
  }
};

}  // namespace spinney
