#pragma once

// All that a model of format version 1 holds, and what it predicts, as text.

#include <array>
#include <charconv>
#include <limits>
#include <spinney/model.hpp>
#include <string>
#include <vector>

namespace version1 {

inline void put(std::string& text, const std::string& words) {
  text.append(" \"").append(words) += '"';
}

inline void put(std::string& text, double number) {
  std::array<char, 32> digits{' '};
  text.append(digits.data(), std::to_chars(digits.data() + 1, digits.data() + 32, number).ptr);
}

template <class Items>
std::string line(std::string text, const Items& items) {
  for (const auto& item : items) put(text, item);
  return text + '\n';
}

template <class... Numbers>
std::string numbers(const char* name, Numbers... values) {
  return line(name, std::array{static_cast<double>(values)...});
}

inline std::string contents(const spinney::Forest& forest) {
  std::string text;
  for (const spinney::Feature& feature : forest.schema.features) {
    text += line(feature.categorical ? "categorical" : "numeric", std::array{feature.name});
    if (!feature.categories.empty()) text += line("categories", feature.categories);
  }
  text += line("classes", forest.schema.class_labels) + line("start", forest.start_scores);
  text += numbers("link", forest.link, forest.link_scale, forest.averaged, forest.absent_is_missing,
                  forest.parallel_trees);
  for (const auto& [key, value] : forest.attributes) text += line("note", std::array{key, value});
  for (const spinney::Tree& tree : forest.trees) {
    text += line("tree, with leaf ids", tree.leaf_ids);
    for (const spinney::Node& n : tree.nodes) {
      text += numbers("node", n.feature, n.left, n.right, n.categorical, n.missing, n.missing_left,
                      n.float_codes, n.threshold, n.gain, n.unsplit.value, n.unsplit.hessian,
                      n.unsplit.rows);
      if (n.categorical) text += line("left codes", tree.left_categories(n));
    }
    for (const spinney::Leaf& l : tree.leaves) text += numbers("leaf", l.value, l.hessian, l.rows);
  }
  return text;
}

inline std::string predictions(const spinney::Model& model) {
  using Limits = std::numeric_limits<double>;
  const std::array values{
      0.0, 1.0, 2.0, 3.0, 6.0, -0.3, 0.2, 0.5, -1.5, 33.0, Limits::quiet_NaN(), Limits::infinity()};
  Eigen::MatrixXd X(24, model.features());
  unsigned state = 1;
  for (double& x : X.reshaped()) x = values[((state = state * 69069 + 1) >> 16) % values.size()];
  const Eigen::MatrixXd raw = model.predict(X, {.raw = true});
  const Eigen::MatrixXd linked = model.predict(X);
  const Eigen::MatrixXi leaves = model.predict_leaves(X);
  std::string text;
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    text += line("row", X.row(i)) + line("raw", raw.row(i)) + line("predicts", linked.row(i));
    if (leaves.cols() > 0) text += line("reaches", leaves.row(i));
  }
  std::vector<double> out(static_cast<std::size_t>(model.outputs()));
  model.predict_row(spinney::SparseRow<double>{}, out);
  return text + line("an empty sparse row predicts", out);
}

inline std::string account(const spinney::Model& model) {
  return contents(model.forest()) + predictions(model);
}

}  // namespace version1
