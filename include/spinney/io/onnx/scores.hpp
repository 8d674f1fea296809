#pragma once

// A forest's raw scores as operators. A leaf of ONNX's feeds one output, so each output has its own
// ensembles, and a tree with vector leaves is copied into all of them. That keeps the order of the
// sums. Where the copies would be many, such a tree picks a row of a table instead.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/io/onnx/trees.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::onnx {

class ScoresWriter {
 public:
  ScoresWriter(Graph& graph, const Forest& forest, const Value& columns)
      : graph_(graph), forest_(forest), inputs_(forest), matrix_(inputs_.matrix(graph, columns)) {
    std::size_t copies = 0;
    for (const Tree& tree : forest.trees) copies += tree.width() > 1 ? tree.width() : 0;
    has_tables_ = copies > most_copies;
    check_fit();
  }

  /// Rows x outputs.
  Value raw_scores() && {
    std::vector<std::size_t> tabled;
    std::vector<std::vector<std::size_t>> by_output(forest_.outputs());
    for (std::size_t t = 0; t < forest_.trees.size(); ++t) {
      if (is_tabled(forest_.trees[t])) {
        tabled.push_back(t);
        continue;
      }
      const Range fed = forest_.arrangement().outputs_of(t);
      for (std::size_t k = fed.begin; k < fed.end; ++k) by_output[k].push_back(t);
    }
    std::vector<Value> columns;
    for (std::size_t k = 0; k < by_output.size(); ++k)
      columns.push_back(scores_of(k, by_output[k]));
    std::vector<Value> parts{graph_.side_by_side(columns)};
    for (const Trees run : runs_of(tabled, trees_a_table)) parts.push_back(table_scores(run));
    return graph_.total(parts);
  }

 private:
  using Trees = std::span<const std::size_t>;

  static constexpr std::size_t most_copies = 4096;
  /// onnxruntime's time to load an ensemble grows as the square of its trees.
  static constexpr std::size_t trees_an_ensemble = 2048;
  /// A row takes room for this many leaves at once.
  static constexpr std::size_t trees_a_table = 64;

  static std::vector<Trees> runs_of(Trees trees, std::size_t length) {
    std::vector<Trees> runs;
    for (std::size_t first = 0; first < trees.size(); first += length)
      runs.push_back(trees.subspan(first, std::min(length, trees.size() - first)));
    return runs;
  }

  [[nodiscard]] bool is_tabled(const Tree& tree) const { return has_tables_ && tree.width() > 1; }

  /// Refuses a forest that is sure to be too large, before it takes the memory.
  void check_fit() const {
    constexpr std::size_t least_bytes_a_node = 24;  // with its leaf
    std::size_t bytes = 0;
    for (const Tree& tree : forest_.trees) {
      std::size_t own = 0;
      for (const Node& node : tree.nodes)
        own += least_bytes_a_node + sizeof(double) * (node.categorical ? node.category_count : 0);
      bytes += is_tabled(tree) ? own + sizeof(double) * tree.leaves.size() * forest_.outputs()
                               : own * tree.width();
      check_size(bytes);
    }
  }

  /// One column, from these trees.
  Value scores_of(std::size_t output, Trees trees) {
    if (trees.empty()) {
      Ensemble constant(inputs_);
      constant.add({}, {forest_.trees.empty() ? forest_.start_scores[output] : 0}, 0);
      return constant.sums(graph_, matrix_, 1);
    }
    std::vector<Value> parts;
    for (const Trees run : runs_of(trees, trees_an_ensemble)) {
      Ensemble ensemble(inputs_);
      for (const std::size_t t : run) {
        const Tree& tree = forest_.trees[t];
        std::vector<double> weights(tree.leaves.size());
        for (std::size_t leaf = 0; leaf < weights.size(); ++leaf)
          weights[leaf] = tree.values_at(leaf_child(leaf))[output - forest_.output_of(t)];
        ensemble.add(tree, weights, 0);
      }
      parts.push_back(ensemble.sums(graph_, matrix_, 1));
    }
    return graph_.total(parts);
  }

  /// Rows x outputs. The table has a row for each leaf of these trees.
  Value table_scores(Trees trees) {
    const std::size_t outputs = forest_.outputs();
    Ensemble ensemble(inputs_);
    std::vector<double> table;
    std::size_t next_row = 0;
    for (std::size_t target = 0; target < trees.size(); ++target) {
      const Tree& tree = forest_.trees[trees[target]];
      table.resize(table.size() + tree.leaves.size() * outputs);
      std::vector<double> rows;
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf, ++next_row) {
        std::ranges::copy(tree.values_at(leaf_child(leaf)),
                          &table[next_row * outputs + forest_.output_of(trees[target])]);
        rows.push_back(static_cast<double>(next_row));
      }
      ensemble.add(tree, rows, target);
    }
    const Value picked = graph_.cast(ensemble.sums(graph_, matrix_, trees.size()), Type::int64);
    const Value leaves =
        graph_.apply("Gather", {graph_.constant({Type::float64, table, outputs}), picked});
    return graph_.apply("ReduceSum", {leaves, graph_.integer(1)}, {{"keepdims", 0}});
  }

  Graph& graph_;
  const Forest& forest_;
  TreeInputs inputs_;
  Value matrix_;
  bool has_tables_ = false;
};

}  // namespace spinney::detail::onnx
