// What is inside a model: its nodes, its importances and the audit of its gains.

#include <spinney/explain/audit.hpp>
#include <spinney/explain/draw_tree.hpp>
#include <spinney/explain/importance.hpp>

#include "binding.hpp"

namespace binding {
namespace {

using spinney::Model;

/// The inputs and then the derived columns. One with no name is called as in the drawings.
nb::list column_names(const Model& model) {
  std::vector<std::string> names;
  for (const spinney::Feature& feature : model.schema().features) names.push_back(feature.name);
  for (const spinney::DerivedColumn& column : model.forest().derived) names.push_back(column.name);
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (names[j].empty()) names[j] = "f" + std::to_string(j);
  }
  return texts_of(names);
}

/// The splits come first, and then the leaves.
std::size_t node_number(const spinney::Tree& tree, std::int32_t child) {
  return spinney::is_leaf(child) ? tree.nodes.size() + spinney::leaf_index(child) : child;
}

/// What a split and a leaf both have.
nb::dict row_of(const Model& model, int number, std::int32_t child) {
  const spinney::Tree& tree = model.trees()[number];
  const std::span<const double> values = tree.values_at(child);
  nb::dict row;
  row["tree"] = number;
  row["round"] = model.forest().arrangement().round_of(number);
  row["output"] = model.forest().output_of(number);
  row["node"] = node_number(tree, child);
  row["value"] = values.size() == 1 ? nb::cast(values[0])
                                    : nb::cast(std::vector(values.begin(), values.end()));
  row["rows"] = tree.as_leaf(child).rows;
  row["hessian"] = tree.as_leaf(child).hessian;
  return row;
}

/// Labels where the model has them, and otherwise codes.
nb::list left_categories(const Model& model, const spinney::Tree& tree, const spinney::Node& node) {
  const std::vector<std::string>& labels = model.schema().features[node.feature].categories;
  nb::list categories;
  for (const std::int32_t code : tree.left_categories(node)) {
    code < std::ssize(labels) ? categories.append(text_of(labels[code])) : categories.append(code);
  }
  return categories;
}

/// A dict for each node of one tree, in the order of their numbers.
nb::list nodes_of(const Model& model, int number) {
  if (number < 0 || number >= std::ssize(model.trees())) throw nb::index_error();
  const spinney::Tree& tree = model.trees()[number];
  nb::list rows;
  for (int at = 0; const spinney::Node& node : tree.nodes) {
    const nb::dict row = row_of(model, number, at);
    row["left"] = node_number(tree, node.left);
    row["right"] = node_number(tree, node.right);
    row["column"] = node.feature;
    row["question"] = text_of(spinney::question_text(model, number, at++));
    if (node.categorical) row["categories"] = left_categories(model, tree, node);
    if (!node.categorical) row["threshold"] = node.threshold;
    row["missing_left"] = tree.goes_left(node, spinney::math::nan);
    row["gain"] = node.gain;
    rows.append(row);
  }
  for (int leaf = 0; leaf < std::ssize(tree.leaves); ++leaf) {
    const nb::dict row = row_of(model, number, ~leaf);
    row["leaf"] = tree.leaf_ids.empty() ? leaf : tree.leaf_ids[leaf];
    rows.append(row);
  }
  return rows;
}

std::vector<double> importances(const Model& model, const std::string& kind) {
  if (kind == "gain") return spinney::total_gain_importance(model).overall;
  if (kind == "mean_gain") return spinney::mean_gain_importance(model).overall;
  if (kind == "splits") return spinney::split_count_importance(model).overall;
  if (kind == "cover") return spinney::total_cover_importance(model).overall;
  if (kind == "mean_cover") return spinney::mean_cover_importance(model).overall;
  throw nb::value_error(
      ("the kind must be gain, mean_gain, splits, cover or mean_cover, not " + kind).c_str());
}

void add_account(const nb::dict& row, const spinney::GainAccount& account) {
  row["gain"] = account.gain;
  row["gain_here"] = account.gain_here;
  row["estimate"] = account.estimate;
  row["fall_alone"] = account.fall_alone;
  row["fall_together"] = account.fall_together;
  row["half"] = account.causes.half;
  row["shrinkage"] = account.causes.shrinkage;
  row["data_size"] = account.causes.data_size;
  row["other_rows"] = account.causes.other_rows;
  row["root_steps"] = account.causes.root_steps;
  row["approximation"] = account.causes.approximation;
  row["overlap"] = account.causes.overlap;
}

/// A dict for each tree's root step, which has no node, and for each split.
nb::list audit_of(const Model& model, const spinney::LabelledRows& rows, int threads) {
  spinney::GainAudit audit;
  {
    const nb::gil_scoped_release unlocked;
    audit = spinney::audit_gain(model, rows, spinney::AuditOptions{}, {.threads = threads});
  }
  nb::list table;
  for (std::size_t number = 0; number < audit.trees.size(); ++number) {
    const auto add_row = [&](const spinney::GainAccount& account) {
      nb::dict row;
      row["tree"] = number;
      row["round"] = model.forest().arrangement().round_of(number);
      row["output"] = audit.trees[number].output;
      add_account(row, account);
      table.append(row);
      return row;
    };
    add_row(audit.trees[number].root);
    for (int node = 0; const spinney::SplitAudit& split : audit.trees[number].splits) {
      const nb::dict row = add_row(split);
      row["node"] = node++;
      row["column"] = split.feature;
    }
  }
  return table;
}

}  // namespace

void bind_inside(nb::class_<Model>& model) {
  model.def_prop_ro("trees", [](const Model& self) { return self.trees().size(); })
      .def("column_names", column_names)
      .def("nodes", nodes_of)
      .def("importances", importances)
      .def("audit", audit_of);
}

}  // namespace binding
