#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/format/xgboost/document.hpp"
#include "spinney/tree/tree.hpp"

namespace spinney::detail::xgboost {

/// XGBoost's arrays cover nodes, leaves and pruned nodes alike. Only what the root reaches is kept.
class TreeReader {
 public:
  explicit TreeReader(const Json& json)
      : lefts_(integers(json, "left_children")),
        rights_(sized("right_children", integers(json, "right_children"))),
        features_(sized("split_indices", integers(json, "split_indices"))),
        missing_left_(sized("default_left", integers(json, "default_left"))),
        conditions_(sized("split_conditions", floats(json, "split_conditions"))),
        gains_(sized("loss_changes", floats(json, "loss_changes"))),
        hessians_(sized("sum_hessian", floats(json, "sum_hessian"))),
        types_(integers(json, "split_type")),
        codes_(integers(json, "categories")),
        codes_of_(lefts_.size()) {
    types_ =
        sized("split_type", types_.empty() ? std::vector<std::int64_t>(lefts_.size()) : types_);
    const auto nodes = integers(json, "categories_nodes");
    const auto starts = integers(json, "categories_segments");
    const auto sizes = integers(json, "categories_sizes");
    require(starts.size() == nodes.size() && sizes.size() == nodes.size(),
            "unequal category lists");
    std::int64_t unclaimed = std::ssize(codes_);
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      require(nodes[k] >= 0 && nodes[k] < std::ssize(lefts_) && starts[k] >= 0 && sizes[k] >= 0 &&
                  sizes[k] <= unclaimed && starts[k] <= std::ssize(codes_) - sizes[k],
              "a list of categories out of range");
      unclaimed -= sizes[k];
      codes_of_[to_size(nodes[k])] =
          std::span(codes_).subspan(to_size(starts[k]), to_size(sizes[k]));
    }
  }

  /// Each leaf is `weight` times XGBoost's, plus `start`.
  Tree read(double weight, double start) && {
    reached_.resize(lefts_.size());
    const auto add = [&](std::int64_t id) { return reach(id, weight, start); };
    add(0);
    while (tree_.nodes.size() < ids_.size()) {
      const std::size_t id = ids_[tree_.nodes.size()];
      Node node = types_[id] == 0 ? numeric_node(id) : categorical_node(id);
      require(features_[id] >= 0 && features_[id] <= INT32_MAX, "an unknown feature");
      node.feature = static_cast<std::uint32_t>(features_[id]);
      node.missing = Missing::nan;
      node.gain = gains_[id];
      node.unsplit.hessian = hessians_[id];
      node.left = add(lefts_[id]);
      node.right = add(rights_[id]);
      if (node.categorical) std::swap(node.left, node.right);  // XGBoost's listed codes go right
      tree_.nodes.push_back(node);
    }
    average_into_nodes();
    return std::move(tree_);
  }

 private:
  static void require(bool holds, std::string_view fault) {
    if (!holds) fail(ErrorCode::invalid_model, "it has ", fault);
  }

  template <class List>
  List sized(std::string_view name, List list) const {
    if (list.size() != lefts_.size()) {
      fail(ErrorCode::invalid_model, name, " has ", list.size(), " items for ", lefts_.size(),
           " nodes");
    }
    return list;
  }

  std::int32_t reach(std::int64_t given, double weight, double start) {
    const auto id = static_cast<std::size_t>(given);
    require(id < lefts_.size() && !reached_[id], "a child that is out of range or shared");
    reached_[id] = true;
    if (lefts_[id] != -1) {
      ids_.push_back(id);
      return static_cast<std::int32_t>(ids_.size() - 1);
    }
    tree_.leaves.push_back({math::product(weight, conditions_[id]) + start, hessians_[id]});
    tree_.leaf_ids.push_back(static_cast<std::int32_t>(id));
    return ~static_cast<std::int32_t>(tree_.leaves.size() - 1);
  }

  /// XGBoost rounds a value to a float, and sends it left if that is below the threshold.
  [[nodiscard]] Node numeric_node(std::size_t id) const {
    const float limit = conditions_[id];
    require(!math::is_nan(limit), "a NaN threshold");
    // Nothing is below -infinity, but XGBoost refuses infinite input.
    const bool lowest = key_of(limit) == -infinity_key<float>;
    return {.missing_left = missing_left_[id] != 0,
            .threshold = lowest ? -math::infinity : greatest_rounding_below(limit)};
  }

  Node categorical_node(std::size_t id) {
    std::vector<std::int64_t> codes(codes_of_[id].begin(), codes_of_[id].end());
    std::sort(codes.begin(), codes.end());
    codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
    require(codes.empty() || (codes.front() >= 0 && codes.back() <= max_category_code),
            "a category out of range");
    const auto first = static_cast<std::uint32_t>(tree_.categories.size());
    for (const std::int64_t code : codes)
      tree_.categories.push_back(static_cast<std::int32_t>(code));
    return {.categorical = true,
            .missing_left = missing_left_[id] == 0,
            .float_codes = true,
            .first_category = first,
            .category_count = static_cast<std::uint32_t>(codes.size())};
  }

  /// XGBoost's own values for inner nodes lack the learning rate, which it does not store.
  void average_into_nodes() {
    for (std::size_t n = tree_.nodes.size(); n-- > 0;) {
      const Leaf left = tree_.as_leaf(tree_.nodes[n].left);
      const Leaf right = tree_.as_leaf(tree_.nodes[n].right);
      const double total = left.hessian + right.hessian;
      const double share = total > 0 ? right.hessian / total : 0.5;
      tree_.nodes[n].unsplit.value = left.value + math::product(share, right.value - left.value);
    }
  }

  std::vector<std::int64_t> lefts_;
  std::vector<std::int64_t> rights_;
  std::vector<std::int64_t> features_;
  std::vector<std::int64_t> missing_left_;
  std::vector<float> conditions_;
  std::vector<float> gains_;
  std::vector<float> hessians_;
  std::vector<std::int64_t> types_;
  std::vector<std::int64_t> codes_;
  std::vector<std::span<const std::int64_t>> codes_of_;

  Tree tree_;
  /// XGBoost's number for each of our nodes.
  std::vector<std::size_t> ids_;
  std::vector<bool> reached_;
};

}  // namespace spinney::detail::xgboost
