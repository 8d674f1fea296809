#pragma once

#include <algorithm>
#include <cstddef>

#include "spinney/explain/describe.hpp"
#include "spinney/explain/impurity/class_search.hpp"
#include "spinney/explain/questions.hpp"
#include "spinney/model/check.hpp"

namespace spinney {
namespace detail {

inline void check_askable(const Dataset& data, const Tree& stump) {
  check_tree(stump, 0, data.bins().size());
  const auto fits = [&](const Node& node) {
    return contents_of(data).store.layout().slot_of_feature[node.feature] != Layout::no_slot &&
           node.categorical == data.bins()[node.feature].categorical;
  };
  if (stump.nodes.size() != 1 || !fits(stump.nodes[0])) {
    fail(ErrorCode::invalid_option, "each question on the path must come from this dataset");
  }
}

}  // namespace detail

SPINNEY_INLINE std::vector<RankedQuestion> rank_questions(const Dataset& data,
                                                          const QuestionOptions& options,
                                                          const std::vector<Answer>& path,
                                                          const Execution& execution) {
  detail::ClassSearch search(data, options, execution);
  std::size_t leaf = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Tree& stump = path[i].question.stump;
    detail::check_askable(data, stump);
    search.split(leaf, stump, stump.nodes[0]);
    if (!path[i].yes) leaf = i + 1;
  }
  const std::vector<Split> splits = search.best_splits(leaf);
  Forest named;
  detail::describe_inputs(*detail::contents_of(data).binning, named);
  std::vector<RankedQuestion> ranked;
  for (std::size_t j = 0; j < splits.size(); ++j) {
    if (!splits[j]) continue;
    Tree stump{.leaves = {{}}};
    detail::add_split(stump, 0, -1, j, data.bins()[j], splits[j]);
    const auto [yes, no] = search.sides_of(leaf, stump, stump.nodes[0]);
    stump.leaves = {yes.as_leaf(), no.as_leaf()};
    stump.nodes[0].unsplit.rows = static_cast<std::uint64_t>(yes.rows + no.rows);
    const detail::Division division(yes.weights, no.weights);
    ranked.push_back({static_cast<int>(j), detail::node_text(named, stump, stump.nodes[0]), stump,
                      yes.weights, no.weights, division.gini_gain(), division.information_gain(),
                      division.gain_ratio(), division.newton_gain(options.l2, search.classes())});
  }
  std::ranges::stable_sort(ranked, [&](const RankedQuestion& a, const RankedQuestion& b) {
    return splits[detail::to_size(a.feature)].gain > splits[detail::to_size(b.feature)].gain;
  });
  return ranked;
}

}  // namespace spinney
