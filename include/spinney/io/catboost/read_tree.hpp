#pragma once

// CatBoost's symmetric and nested trees, as ordinary ones.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/io/catboost/features.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail::catboost {

/// A split, with no children yet. Yes goes right, unless it asks for a category.
struct Question {
  Node node = {};
  std::int32_t code = 0;
};

class Questions {
 public:
  /// A split on a statistic names only its place among all the features' and statistics' borders.
  Questions(const Json& info, const Features& features, std::span<const std::uint32_t> statistics)
      : features_(features) {
    for (const Json& feature : items(info, "float_features"))
      first_statistic_ += items(feature, "borders").size();
    for (const Json& feature : items(info, "categorical_features"))
      first_statistic_ += items(feature, "values").size();
    for (std::size_t s = 0; s < statistics.size(); ++s)
      columns_.insert(columns_.end(), items(items(info, "ctrs")[s], "borders").size(),
                      statistics[s]);
  }

  [[nodiscard]] Question of(const Json& split) const {
    const std::string& type = text_field(split, "split_type");
    if (type == "FloatFeature") return {features_.numeric_test(split)};
    if (type == "OneHotFeature") {
      const auto [column, code] = features_.one_hot_test(split);
      return {
          {.feature = column, .categorical = true, .missing = Missing::nan, .category_count = 1},
          code};
    }
    if (type != "OnlineCtr") refuse("the split_type ", excerpt(type), " is not supported");
    const std::size_t border = index_field(split, "split_index") - first_statistic_;
    if (border >= columns_.size()) refuse("split_index names no category statistic");
    // A statistic is a float already, and never missing.
    return {{.feature = columns_[border], .threshold = float_field(split, "border")}};
  }

 private:
  const Features& features_;
  std::size_t first_statistic_ = 0;
  /// The column that each border of each statistic tests.
  std::vector<std::uint32_t> columns_;
};

class TreeReader {
 public:
  TreeReader(const Questions& questions, std::size_t outputs)
      : questions_(questions), outputs_(outputs) {}

  /// The last split is the root. The leaves are then in CatBoost's order, and the covers are those
  /// that it computes SHAP values from.
  Tree symmetric(const Json& json) && {
    std::vector<Question> levels;
    for (const Json& split : items(json, "splits")) levels.push_back(questions_.of(split));
    values_ = numbers(json, "leaf_values");
    weights_ = numbers(json, "leaf_weights");
    if (levels.size() > 30 || values_.size() != outputs_ << levels.size())
      refuse("leaf_values does not fit its ", levels.size(), " splits");
    if (weights_.empty()) weights_.resize(values_.size() / outputs_);
    if (weights_.size() != values_.size() / outputs_)
      refuse("leaf_weights does not fit its leaves");
    add_levels(levels, 0);
    return finished();
  }

  Tree nested(const Json& root) && {
    add_nested(root);
    return finished();
  }

 private:
  std::int32_t add_node(const Question& question) {
    tree_.nodes.push_back(question.node);
    if (question.node.categorical) {
      tree_.nodes.back().first_category = static_cast<std::uint32_t>(tree_.categories.size());
      tree_.categories.push_back(question.code);
    }
    return static_cast<std::int32_t>(tree_.nodes.size() - 1);
  }

  std::int32_t with_children(std::int32_t at, std::int32_t no, std::int32_t yes) {
    Node& node = tree_.nodes[to_size(at)];
    node.left = node.categorical ? yes : no;
    node.right = node.categorical ? no : yes;
    return at;
  }

  /// `answers` has a bit for each level above.
  std::int32_t add_levels(std::span<const Question> levels, std::size_t answers) {
    if (levels.empty()) return leaf_child(answers);
    const std::int32_t at = add_node(levels.back());
    const std::span<const Question> below = levels.first(levels.size() - 1);
    const std::int32_t no = add_levels(below, 2 * answers);
    return with_children(at, no, add_levels(below, 2 * answers + 1));
  }

  /// The document's limit on nesting bounds the recursion.
  std::int32_t add_nested(const Json& json) {
    if (const Json* split = find(json, "split")) {
      const std::int32_t at = add_node(questions_.of(*split));
      const std::int32_t no = add_nested(member(json, "left"));
      return with_children(at, no, add_nested(member(json, "right")));
    }
    const Json& value = member(json, "value");
    const std::vector<double> own =
        value.is_array() ? numbers(json, "value") : std::vector{number_of(value, "value")};
    if (own.size() != outputs_)
      refuse("a leaf has ", own.size(), " values for ", outputs_, " outputs");
    values_.insert(values_.end(), own.begin(), own.end());
    const Json* weight = find(json, "weight");
    weights_.push_back(weight == nullptr ? 0 : number_of(*weight, "weight"));
    return leaf_child(weights_.size() - 1);
  }

  /// The leaves' weights stand for hessians, and for rows if they are all whole.
  Tree finished() {
    const bool are_counts = std::ranges::all_of(
        weights_, [](double w) { return w >= 0 && w <= 0x1p32 && std::floor(w) == w; });
    for (std::size_t leaf = 0; leaf < weights_.size(); ++leaf) {
      tree_.leaves.push_back({outputs_ == 1 ? values_[leaf] : 0, weights_[leaf],
                              are_counts ? static_cast<std::uint64_t>(weights_[leaf]) : 0});
    }
    if (outputs_ > 1) {
      tree_.values.resize(outputs_ * tree_.nodes.size());
      tree_.values.insert(tree_.values.end(), values_.begin(), values_.end());
    }
    for (std::size_t n = tree_.nodes.size(); n-- > 0;) {
      Node& node = tree_.nodes[n];
      const Leaf& left = tree_.as_leaf(node.left);
      const Leaf& right = tree_.as_leaf(node.right);
      node.unsplit = {0, left.hessian + right.hessian, left.rows + right.rows};
    }
    average_upwards(tree_);
    for (Node& node : tree_.nodes) node.gain = spread_of(node);
    return std::move(tree_);
  }

  /// The file has no gains. This is the gain at an l2 of 0, if the values are the Newton steps.
  [[nodiscard]] double spread_of(const Node& node) const {
    if (node.unsplit.hessian <= 0) return 0;
    double squares = 0;
    for (std::size_t k = 0; k < outputs_; ++k) {
      const double gap = tree_.values_at(node.left)[k] - tree_.values_at(node.right)[k];
      squares += math::product(gap, gap);
    }
    return squares * tree_.as_leaf(node.left).hessian * tree_.as_leaf(node.right).hessian /
           node.unsplit.hessian;
  }

  const Questions& questions_;
  std::size_t outputs_;
  /// These two go leaf by leaf.
  std::vector<double> values_;
  std::vector<double> weights_;
  Tree tree_;
};

}  // namespace spinney::detail::catboost
