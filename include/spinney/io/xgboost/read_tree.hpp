#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/io/xgboost/document.hpp"
#include "spinney/model/tree_values.hpp"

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

        types_(integers(json, "split_type")),
        codes_(integers(json, "categories")),
        codes_of_(lefts_.size()),
        width_(std::max<std::size_t>(
            1, parameter(member(json, "tree_param"), "size_leaf_vector", 1))) {
    if (width_ > 1) read_vectors(json);
    const auto statistic = [&](const char* key) {
      const bool is_unsaved = width_ > 1 && find(json, key) == nullptr;  // before 3.2
      return is_unsaved ? std::vector<float>(lefts_.size()) : sized(key, floats(json, key));
    };
    gains_ = statistic("loss_changes");
    hessians_ = statistic("sum_hessian");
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

  /// Each leaf is `weight` times XGBoost's. It also takes its outputs' `starts`, and leaves 0
  /// there.
  Tree read(double weight, std::span<double> starts) && {
    require(width_ <= starts.size(), "more values in a leaf than there are outputs");
    reached_.resize(lefts_.size());
    visit(0);
    while (tree_.nodes.size() < ids_.size()) {
      const std::size_t id = ids_[tree_.nodes.size()];
      Node node = types_[id] == 0 ? numeric_node(id) : categorical_node(id);
      require(features_[id] >= 0 && features_[id] <= INT32_MAX, "an unknown feature");
      node.feature = static_cast<std::uint32_t>(features_[id]);
      node.missing = Missing::nan;
      node.gain = gains_[id];
      node.unsplit.hessian = hessians_[id];
      node.left = visit(lefts_[id]);
      node.right = visit(rights_[id]);
      if (node.categorical) std::swap(node.left, node.right);  // XGBoost's listed codes go right
      tree_.nodes.push_back(node);
    }
    set_leaves(weight, starts.first(width_));
    // XGBoost's own values for inner nodes lack the learning rate, which it does not store.
    average_upwards(tree_);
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

  /// Since 3.2 a leaf's right child is its row in leaf_weights. Earlier files have a row for each
  /// node, in base_weights.
  void read_vectors(const Json& json) {
    has_leaf_rows_ = find(json, "leaf_weights") != nullptr;
    vectors_ = floats(json, has_leaf_rows_ ? "leaf_weights" : "base_weights");
  }

  [[nodiscard]] std::span<const float> values_of(std::size_t id) const {
    if (width_ == 1) return {&conditions_[id], 1};
    const std::size_t row = has_leaf_rows_ ? static_cast<std::size_t>(rights_[id]) : id;
    require(row < vectors_.size() / width_, "a leaf whose values are not there");
    return std::span(vectors_).subspan(row * width_, width_);
  }

  void set_leaves(double weight, std::span<double> starts) {
    if (width_ > 1) {
      require(tree_.leaves.size() <= vectors_.size() / width_, "a leaf whose values are not there");
      tree_.values.resize(width_ * (tree_.nodes.size() + tree_.leaves.size()));
    }
    for (std::size_t leaf = 0; leaf < tree_.leaves.size(); ++leaf) {
      const std::span<const float> given = values_of(to_size(tree_.leaf_ids[leaf]));
      const std::span<double> own = values_at(tree_, leaf_child(leaf));
      for (std::size_t j = 0; j < width_; ++j) own[j] = math::product(weight, given[j]) + starts[j];
    }
    std::ranges::fill(starts, 0);
  }

  std::int32_t visit(std::int64_t given) {
    const auto id = static_cast<std::size_t>(given);
    require(id < lefts_.size() && !reached_[id], "a child that is out of range or shared");
    reached_[id] = true;
    if (lefts_[id] != -1) {
      ids_.push_back(id);
      return static_cast<std::int32_t>(ids_.size() - 1);
    }
    tree_.leaves.push_back({0, hessians_[id]});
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
  std::size_t width_;
  std::vector<float> vectors_;
  bool has_leaf_rows_ = false;

  Tree tree_;
  /// XGBoost's number for each of our nodes.
  std::vector<std::size_t> ids_;
  std::vector<bool> reached_;
};

}  // namespace spinney::detail::xgboost
