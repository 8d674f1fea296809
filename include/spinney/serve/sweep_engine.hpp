#pragma once

// The engine for batches. Each row carries a one-byte label for its place in the tree, and a node
// is one sweep over a block of rows: those at the node that move get a new label. So a node costs
// three vector instructions for 64 rows. Rows that pass a large tree's first 255 nodes walk on one
// by one. In a symmetric tree, such as CatBoost's, all the nodes of a level ask one question, so a
// level is one sweep, which gives the label one bit. The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/base/simd/code_set.hpp"
#include "spinney/serve/band_columns.hpp"

namespace spinney::detail {

/// Rows labelled `from` become `to` if their byte in `column` is above `cut` or, with `by_set`, is
/// in the next of the tree's sets.
struct Move {
  std::uint32_t column;
  std::uint8_t cut;
  std::uint8_t from;
  std::uint8_t to;
  bool by_set;
};

/// One tree's moves. In a symmetric tree `from` is not read, and `to` is added to the label.
struct Sweeps {
  const Move* moves;
  std::size_t count;
  const CodeSet* sets;
  bool is_symmetric;
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/serve/sweep_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

template <class OnUse>
class SweepEngine {
 public:
  /// `columns` gives the blocks that this will read. Both must outlive this.
  [[gnu::cold]] SweepEngine(const BandedForest& banded, const BandColumns<OnUse>& columns)
      : banded_(&banded),
        columns_(&columns),
        forest_(&banded.forest()),
        programs_(forest_->trees.size()),
        order_(order_by_output(*forest_)) {
    std::size_t exits = 0;
    std::size_t values = 0;
    for (std::size_t t = 0; t < programs_.size(); ++t) {
      const Tree& tree = forest_->trees[t];
      Program& program = programs_[t];
      program.first_exit = exits;
      program.exit_count = std::min(tree.nodes.size(), max_swept_nodes) + 1;
      program.first_value = values;
      program.outputs = forest_->arrangement().outputs_of(t);
      program.is_deep = tree.nodes.size() > max_swept_nodes;
      exits += program.exit_count;
      values += tree.leaves.size() * tree.width();
    }
    exits_ = std::vector<std::int32_t>(exits);
    values_ = std::vector<double>(values + value_padding);
    for (std::size_t t = 0; t < programs_.size(); ++t) add_tree(t);
  }

  [[nodiscard]] bool uses_sets() const { return !sets_.empty(); }

  /// Adds the values of the first `trees`. Output k has room for a whole block at
  /// `scores[k * stride]`.
  void add_values(std::size_t trees, const std::uint8_t* block, std::size_t rows, Isa isa,
                  double* scores, std::size_t stride) const {
    const auto add_by_label = SPINNEY_KERNEL(isa, add_by_label);
    for (const std::size_t t : order_) {
      if (t >= trees) continue;
      const Program& program = programs_[t];
      const double* values = &values_[program.first_value];
      const auto [first, end] = program.outputs;
      if (!program.is_deep) {
        alignas(64) const Labels labels = sweep(program, block, rows, isa);
        for (std::size_t k = first; k < end; ++k, values += program.exit_count)
          add_by_label(values, program.exit_count, labels.data(), rows, scores + k * stride);
        continue;
      }
      std::array<std::int32_t, rows_in_block> found;
      find_leaves(t, block, rows, isa, found.data());
      for (std::size_t k = first; k < end; ++k, values += forest_->trees[t].leaves.size()) {
        for (std::size_t i = 0; i < rows; ++i) scores[k * stride + i] += values[found[i]];
      }
    }
  }

  void find_leaves(std::size_t tree, const std::uint8_t* block, std::size_t rows, Isa isa,
                   std::int32_t* leaves) const {
    const Program& program = programs_[tree];
    const Labels labels = sweep(program, block, rows, isa);
    for (std::size_t i = 0; i < rows; ++i) leaves[i] = exits_[program.first_exit + labels[i]];
    if (program.is_deep) walk_on(block, rows, leaves);
    for (std::size_t i = 0; i < rows; ++i) leaves[i] = ~leaves[i];
  }

 private:
  static constexpr std::size_t max_swept_nodes = 255;
  static constexpr std::size_t value_padding = 64;
  using Labels = std::array<std::uint8_t, rows_in_block>;

  struct Program {
    Range moves;
    std::size_t first_set;
    std::size_t first_exit;
    std::size_t exit_count;
    std::size_t first_value;
    Range outputs;
    bool is_deep;
    bool is_symmetric;
  };

  /// A test below the swept nodes. `next` holds a step or ~leaf, for staying and for moving.
  struct Step {
    std::uint32_t column;
    /// Up to 255, a band that moving rows exceed. Beyond, 256 + a place in `step_sets_`.
    std::uint32_t test;
    std::array<std::int32_t, 2> next;
  };

  Labels sweep(const Program& program, const std::uint8_t* block, std::size_t rows, Isa isa) const {
    alignas(64) Labels labels;
    const Sweeps sweeps{moves_.data() + program.moves.begin, program.moves.size(),
                        sets_.data() + program.first_set, program.is_symmetric};
    SPINNEY_KERNEL(isa, label_rows)(sweeps, block, rows, labels.data());
    return labels;
  }

  /// All unfinished rows take one step in turn, so that no branch depends on a row.
  void walk_on(const std::uint8_t* block, std::size_t rows, std::int32_t* at) const {
    std::array<std::uint16_t, rows_in_block> unfinished;
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      unfinished[count] = static_cast<std::uint16_t>(i);
      count += is_leaf(at[i]) ? 0 : 1;
    }
    while (count > 0) {
      std::size_t kept = 0;
      for (std::size_t u = 0; u < count; ++u) {
        const std::uint16_t i = unfinished[u];
        const Step& step = steps_[to_size(at[i])];
        const std::uint8_t byte = block[step.column * rows_in_block + i];
        const bool moves = step.test > 255 ? step_sets_[step.test - 256].contains(byte)
                                           : (byte ^ band_byte(0)) > static_cast<int>(step.test);
        at[i] = step.next[moves ? 1 : 0];
        unfinished[kept] = i;
        kept += is_leaf(at[i]) ? 0 : 1;
      }
      count = kept;
    }
  }

  /// Trees of one output are swept together, while its scores are in the first-level cache. No tree
  /// passes one with vector leaves, so each output is still summed in the forest's order.
  static std::vector<std::size_t> order_by_output(const Forest& forest) {
    const std::size_t trees = forest.trees.size();
    std::vector<std::int64_t> keys(trees);
    std::size_t start = 0;
    for (std::size_t t = 0; t <= trees; ++t) {
      if (t < trees) keys[t] = static_cast<std::int64_t>(forest.output_of(t) << 32 | t);
      if (t < trees && forest.trees[t].values.empty()) continue;
      std::sort(keys.data() + start, keys.data() + t);
      start = t + 1;
    }
    std::vector<std::size_t> order(trees);
    for (std::size_t t = 0; t < trees; ++t) order[t] = to_size(keys[t] & 0xffffffff);
    return order;
  }

  /// A node's tests: a column, and either a band that moving rows exceed or a set of their bytes.
  using Test = Callback<void(std::uint32_t, std::size_t, const CodeSet*)>;

  /// A set is tested in each strip that has moving bands. A row moves if any one test says so.
  void for_each_test(std::size_t t, std::size_t n, Test test) const {
    constexpr std::size_t step = BandColumns<OnUse>::strip_step;
    const BandedNode& node = banded_->nodes_of(t)[n];
    const auto edges = banded_->edges_of(node);
    const bool is_numeric = !forest_->trees[t].nodes[n].categorical;
    // A numeric node has a second edge only to keep missing values left, as the twin columns do.
    const std::size_t first_column = is_numeric && edges.size() == 2
                                         ? columns_->first_twin(node.axis)
                                         : columns_->first_column(node.axis);
    const auto column = [&](std::size_t strip) {
      return static_cast<std::uint32_t>(first_column + strip);
    };
    if (is_numeric || edges.size() == 1)
      return test(column(edges[0] / step), edges[0] % step, nullptr);
    std::array<std::uint8_t, 256> moving{};
    std::size_t strip = edges.empty() ? 0 : edges[0] / step;
    const auto finish_strip = [&] {
      const CodeSet set = CodeSet::of(moving);
      test(column(strip), 0, &set);
      moving = {};
    };
    for (std::size_t e = 0; e < edges.size(); e += 2) {
      // A last, unpaired edge is at infinity, and only the band of NaN is above it.
      const std::size_t end = e + 1 < edges.size() ? edges[e + 1] : edges[e] + 1;
      for (std::size_t cut = edges[e]; cut < end; strip = cut++ / step) {
        if (cut / step != strip) finish_strip();
        moving[band_byte(cut % step + 1)] = 1;
      }
    }
    if (!edges.empty()) finish_strip();
  }

  void add_moves(std::size_t t, std::size_t n, std::size_t from, std::size_t to) {
    for_each_test(t, n, [&](std::uint32_t column, std::size_t band, const CodeSet* set) {
      moves_.push_back({column, band_byte(band), static_cast<std::uint8_t>(from),
                        static_cast<std::uint8_t>(to), set != nullptr});
      if (set != nullptr) sets_.push_back(*set);
    });
  }

  void add_tree(std::size_t t) {
    const Tree& tree = forest_->trees[t];
    Program& program = programs_[t];
    program.moves.begin = moves_.size();
    program.first_set = sets_.size();
    program.is_symmetric = add_levels(t);
    if (!program.is_symmetric) add_nodes(t);
    program.moves.end = moves_.size();
    double* value = &values_[program.first_value];
    for (std::size_t j = 0; j < program.outputs.size(); ++j) {
      for (std::size_t i = 0; i < tree.leaves.size(); ++i)
        *value++ =
            tree.values_at(program.is_deep ? leaf_child(i) : exits_[program.first_exit + i])[j];
    }
  }

  /// Adds a move for each level, if the tree is symmetric. A leaf's label then has bit l set if its
  /// rows move at level l.
  bool add_levels(std::size_t t) {
    const Tree& tree = forest_->trees[t];
    if (programs_[t].is_deep || !std::has_single_bit(tree.leaves.size())) return false;
    std::int32_t* const at = &exits_[programs_[t].first_exit];
    std::array<std::size_t, 8> questions{};
    std::size_t levels = 0;
    at[0] = tree.root();
    for (std::size_t width = 1; width < tree.leaves.size(); width *= 2, ++levels) {
      if (is_leaf(at[0])) return false;
      questions[levels] = to_size(at[0]);
      for (std::size_t i = 0; i < width; ++i) {
        if (is_leaf(at[i]) || !ask_alike(t, questions[levels], to_size(at[i]))) return false;
        at[i + width] = moved_to(tree.node_at(at[i]));
        at[i] = stayed_at(tree.node_at(at[i]));
      }
    }
    for (std::size_t l = 0; l < levels; ++l) add_moves(t, questions[l], 0, std::size_t{1} << l);
    return true;
  }

  [[nodiscard]] bool ask_alike(std::size_t t, std::size_t first, std::size_t second) const {
    const BandedNode& a = banded_->nodes_of(t)[first];
    const BandedNode& b = banded_->nodes_of(t)[second];
    const std::uint32_t* const edges = banded_->edges_of(a).data();
    return a.axis == b.axis && a.edge_count == b.edge_count &&
           std::equal(edges, edges + a.edge_count, banded_->edges_of(b).data());
  }

  /// Adds a move for each swept node. Node n gives the rows that move the label n + 1.
  void add_nodes(std::size_t t) {
    const Tree& tree = forest_->trees[t];
    const std::size_t swept = programs_[t].exit_count - 1;
    const std::vector<std::int32_t> first_steps = add_steps(t, swept);
    std::int32_t* const exits = &exits_[programs_[t].first_exit];
    std::array<std::uint8_t, max_swept_nodes> label_of{};
    const auto arrive = [&](std::int32_t child, std::size_t label) {
      if (is_leaf(child)) {
        exits[label] = child;
      } else if (to_size(child) >= swept) {
        exits[label] = first_steps[to_size(child)];
      } else {
        label_of[to_size(child)] = static_cast<std::uint8_t>(label);
      }
    };
    for (std::size_t n = 0; n < swept; ++n) {
      add_moves(t, n, label_of[n], n + 1);
      arrive(stayed_at(tree.nodes[n]), label_of[n]);
      arrive(moved_to(tree.nodes[n]), n + 1);
    }
  }

  /// Returns the step at which each node from `swept` on begins.
  std::vector<std::int32_t> add_steps(std::size_t t, std::size_t swept) {
    const std::vector<Node>& nodes = forest_->trees[t].nodes;
    std::vector<std::int32_t> first_steps(swept < nodes.size() ? nodes.size() : 0);
    const auto entry = [&](std::int32_t at) { return is_leaf(at) ? at : first_steps[to_size(at)]; };
    for (std::size_t n = nodes.size(); n-- > swept;) {
      first_steps[n] = entry(stayed_at(nodes[n]));
      for_each_test(t, n, [&](std::uint32_t column, std::size_t band, const CodeSet* set) {
        const auto test =
            static_cast<std::uint32_t>(set == nullptr ? band : 256 + step_sets_.size());
        steps_.push_back({column, test, {first_steps[n], entry(moved_to(nodes[n]))}});
        first_steps[n] = static_cast<std::int32_t>(steps_.size() - 1);
        if (set != nullptr) step_sets_.push_back(*set);
      });
    }
    return first_steps;
  }

  const BandedForest* banded_;
  const BandColumns<OnUse>* columns_;
  const Forest* forest_;
  std::vector<Program> programs_;
  std::vector<std::size_t> order_;
  std::vector<Move> moves_;
  std::vector<CodeSet> sets_;
  /// By label: ~leaf, or the step to walk on from.
  std::vector<std::int32_t> exits_;
  /// By tree, then by output, and then by label or, in a deep tree, by leaf.
  std::vector<double> values_;
  std::vector<Step> steps_;
  std::vector<CodeSet> step_sets_;
};

}  // namespace spinney::detail
