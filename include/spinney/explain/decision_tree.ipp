#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/base/option_checks.hpp"
#include "spinney/core/round/missing_sides.hpp"
#include "spinney/explain/decision_tree.hpp"
#include "spinney/explain/impurity/class_search.hpp"
#include "spinney/model/origin.hpp"

namespace spinney {
namespace detail {

/// Grows the same tree for each output, with that output's values and part of the gain.
class DecisionTreeGrower {
 public:
  DecisionTreeGrower(const Dataset& data, const DecisionTreeOptions& options,
                     const Execution& execution)
      : data_(data),
        options_(options),
        search_(data, {options.criterion, options.min_rows, options.l2}, execution),
        forest_{data.schema(), search_.classes() == 2 ? Link::sigmoid : Link::softmax} {
    if (contents_of(data).binning->derived)
      fail(ErrorCode::invalid_option, "a decision tree cannot be grown on derived columns");
    check_at_least(options.max_depth, 0, "max_depth");
    check_not_negative(options.min_decrease, "min_decrease");
  }

  Forest grow() && {
    forest_.trees.assign(search_.classes() == 2 ? 1 : search_.classes(), {.leaves = {{}}});
    const ClassSums root = search_.sums_of(0);
    total_weight_ = total_of(root.weights);
    set_leaf(0, root);
    for (const Tree& tree : forest_.trees) forest_.start_scores.push_back(tree.leaves[0].value);
    open_.push_back({0, 0, -1});
    while (!open_.empty()) {
      const Open next = open_.back();
      open_.pop_back();
      if (options_.max_depth == 0 || next.depth < options_.max_depth) try_to_split(next);
    }
    std::vector<double> weights;
    for (const Leaf& leaf : forest_.trees[0].leaves) weights.push_back(leaf.hessian);
    for (Tree& tree : forest_.trees)
      send_missing_to_heavier_sides(tree, data_.bins(), saw_missing_, weights);
    return std::move(forest_);
  }

 private:
  struct Open {
    std::size_t leaf;
    int depth;
    std::int32_t parent;
  };

  /// The scores that the link turns into the classes' shares.
  void set_leaf(std::size_t leaf, const ClassSums& sums) {
    Leaf scored = sums.as_leaf();
    const auto log_share = [&](std::size_t k) {
      return math::log(std::max(math::quotient(sums.weights[k], scored.hessian), min_probability));
    };
    for (std::size_t k = 0; k < forest_.trees.size(); ++k) {
      scored.value = forest_.trees.size() == 1 ? log_share(1) - log_share(0) : log_share(k);
      forest_.trees[k].leaves[leaf] = scored;
    }
  }

  void try_to_split(const Open& open) {
    const std::vector<Split> splits = search_.best_splits(open.leaf);
    const auto best = std::ranges::max_element(splits, {}, &Split::gain);
    if (!*best) return;
    const auto feature = static_cast<std::size_t>(best - splits.begin());
    Tree stump{.leaves = {forest_.trees[0].leaves[open.leaf]}};
    add_split(stump, 0, -1, feature, data_.bins()[feature], *best);
    const auto [yes, no] = search_.sides_of(open.leaf, stump, stump.nodes[0]);
    const Division division(yes.weights, no.weights);
    const bool in_bits = is_in_bits(options_.criterion);
    const double decrease =
        math::product(division.impurity_gain(in_bits), stump.nodes[0].unsplit.hessian);
    if (decrease <= math::product(options_.min_decrease, total_weight_)) return;

    search_.split(open.leaf, stump, stump.nodes[0]);
    const std::size_t right = forest_.trees[0].leaves.size();
    for (std::size_t k = 0; k < forest_.trees.size(); ++k) {
      Tree& tree = forest_.trees[k];
      add_split(tree, open.leaf, open.parent, feature, data_.bins()[feature], *best);
      tree.nodes.back().gain =
          forest_.trees.size() == 1 ? decrease : division.class_gain(in_bits, k);
    }
    saw_missing_.push_back(best->has_missing ? 1 : 0);
    set_leaf(open.leaf, yes);
    set_leaf(right, no);
    const auto node = static_cast<std::int32_t>(right - 1);
    open_.push_back({right, open.depth + 1, node});
    open_.push_back({open.leaf, open.depth + 1, node});
  }

  const Dataset& data_;
  DecisionTreeOptions options_;
  ClassSearch search_;
  Forest forest_;
  double total_weight_ = 0;
  std::vector<Open> open_;
  std::vector<std::uint8_t> saw_missing_;  // by node
};

}  // namespace detail

SPINNEY_INLINE Model grow_decision_tree(const Dataset& data, const DecisionTreeOptions& options,
                                        const Execution& execution) {
  Forest forest = detail::DecisionTreeGrower(data, options, execution).grow();
  Origin origin{.method = TrainingMethod::impurity};
  for (std::size_t j = 0; j < data.bins().size(); ++j) {
    if (!data.bins()[j].has_missing) origin.complete_features.push_back(j);
  }
  set_origin(forest, origin);
  return Model(std::move(forest));
}

}  // namespace spinney
