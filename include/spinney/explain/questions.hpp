#pragma once

// Ranks each feature's best question about the classes, at any node of a tree.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/explain/describe.hpp"
#include "spinney/explain/impurity/class_search.hpp"
#include "spinney/tree/check.hpp"

namespace spinney {

/// One feature's best question, by every measure. Its thresholds are the dataset's bin edges.
struct RankedQuestion {
  int feature = 0;
  std::string text = {};
  /// One node, whose left leaf is "yes". Its leaves hold their rows.
  Tree stump = {};
  /// The weight of each class on each side.
  std::vector<double> yes = {};
  std::vector<double> no = {};
  double gini_gain = 0;
  double information_gain = 0;
  double gain_ratio = 0;
  double newton_gain = 0;
};

/// A step on the way to a node.
struct Answer {
  RankedQuestion question;
  bool yes = true;
};

namespace detail {

inline void check_askable(const Dataset& data, const Tree& stump) {
  check_tree(stump, 0, data.features());
  const auto fits = [&](const Node& node) {
    return data.store().layout().slot_of_feature[node.feature] != Layout::no_slot &&
           node.categorical == data.bins()[node.feature].categorical;
  };
  if (stump.nodes.size() != 1 || !fits(stump.nodes[0])) {
    fail(ErrorCode::invalid_option, "each question on the path must come from this dataset");
  }
}

}  // namespace detail

/// Best first, among the rows that give the answers on `path`. The labels are classes from 0.
/// A feature with no question that gains is left out, and equals go to the lowest feature.
inline std::vector<RankedQuestion> rank_questions(const Dataset& data,
                                                  const QuestionOptions& options = {},
                                                  const std::vector<Answer>& path = {},
                                                  const Execution& execution = {}) {
  detail::ClassSearch search(data, options, execution);
  std::size_t leaf = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Tree& stump = path[i].question.stump;
    detail::check_askable(data, stump);
    search.split(leaf, stump, stump.nodes[0]);
    if (!path[i].yes) leaf = i + 1;
  }
  const std::vector<Split> splits = search.best_splits(leaf);
  std::vector<RankedQuestion> ranked;
  for (std::size_t j = 0; j < splits.size(); ++j) {
    if (!splits[j]) continue;
    Tree stump{.leaves = {{}}};
    detail::add_split(stump, 0, -1, j, data.bins()[j], splits[j]);
    const auto [yes, no] = search.sides_of(leaf, stump, stump.nodes[0]);
    stump.leaves = {yes.as_leaf(), no.as_leaf()};
    stump.nodes[0].unsplit.rows = static_cast<std::uint64_t>(yes.rows + no.rows);
    const Division division(yes.weights, no.weights);
    ranked.push_back({static_cast<int>(j), question_text(data.schema(), stump, 0), stump,
                      yes.weights, no.weights, division.gini_gain(), division.information_gain(),
                      division.gain_ratio(), division.newton_gain(options.l2, search.classes())});
  }
  std::ranges::stable_sort(ranked, [&](const RankedQuestion& a, const RankedQuestion& b) {
    return splits[a.feature].gain > splits[b.feature].gain;
  });
  return ranked;
}

}  // namespace spinney
