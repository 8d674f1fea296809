#pragma once

// The engine for batches. Each row carries a one-byte label for its place in the tree, and a node
// is one sweep over a block of rows: those at the node that move get a new label. So a node costs
// three vector instructions for 64 rows. Rows that pass a large tree's first 255 nodes walk on one
// by one. The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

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

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/serve/sweep_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

class SweepEngine {
 public:
  /// `columns` gives the blocks that this will read. The forest must outlive this.
  SweepEngine(const BandedForest& banded, const BandColumns& columns) : forest_(&banded.forest()) {
    const std::size_t trees = forest_->trees.size();
    programs_.reserve(trees);
    moves_.reserve(banded.node_count());
    exits_.reserve(banded.node_count() + trees);
    values_.reserve(banded.node_count() + trees + value_padding);
    for (std::size_t t = 0; t < trees; ++t) add_tree(banded, columns, t);
    values_.resize(values_.size() + value_padding);
  }

  [[nodiscard]] bool uses_sets() const { return !sets_.empty(); }

  /// Adds one tree's values to `scores`, which has room for a whole block, and for each further
  /// output of the tree `stride` further on.
  void add_values(std::size_t tree, const std::uint8_t* block, std::size_t rows, Isa isa,
                  double* scores, std::size_t stride) const {
    const Program& program = programs_[tree];
    if (!program.is_deep) {
      const Labels labels = sweep(program, block, rows, isa);
      const double* values = &values_[program.first_value];
      for (std::size_t j = 0; j < program.width; ++j, values += program.exit_count) {
        SPINNEY_KERNEL(isa, add_by_label)
        ({values, program.exit_count}, labels.data(), rows, scores + j * stride);
      }
      return;
    }
    std::array<std::int32_t, rows_in_block> found;
    find_leaves(tree, block, rows, isa, found.data());
    const double* values = &values_[program.first_value];
    const std::size_t leaves = forest_->trees[tree].leaves.size();
    for (std::size_t j = 0; j < program.width; ++j, values += leaves, scores += stride) {
      for (std::size_t i = 0; i < rows; ++i) scores[i] += values[found[i]];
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
  static constexpr std::size_t value_padding = 16;
  using Labels = std::array<std::uint8_t, rows_in_block>;

  struct Program {
    Range moves;
    std::size_t first_set;
    std::size_t first_exit;
    std::size_t exit_count;
    std::size_t first_value;
    std::size_t width;
    bool is_deep;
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
    const auto moves = std::span(moves_).subspan(program.moves.begin, program.moves.size());
    const CodeSet* sets = sets_.data() + program.first_set;
    SPINNEY_KERNEL(isa, label_rows)(moves, sets, block, rows, labels.data());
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
      for (const std::uint16_t i : std::span(unfinished).first(count)) {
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

  /// Calls `by_cut(column, band)` or, for each strip that has moving bands, `by_set(column, set)`.
  /// A row moves if any of them says so.
  template <class ByCut, class BySet>
  static void for_each_test(std::span<const std::uint32_t> edges, std::size_t first_column,
                            const ByCut& by_cut, const BySet& by_set) {
    constexpr std::size_t step = BandColumns::strip_step;
    const auto column = [&](std::size_t strip) {
      return static_cast<std::uint32_t>(first_column + strip);
    };
    if (edges.size() == 1) return by_cut(column(edges[0] / step), edges[0] % step);
    std::array<std::uint8_t, 256> moving{};
    std::size_t strip = edges.empty() ? 0 : edges[0] / step;
    for (std::size_t e = 0; e < edges.size(); e += 2) {
      // A last, unpaired edge is at infinity, and only the band of NaN is above it.
      const std::size_t end = e + 1 < edges.size() ? edges[e + 1] : edges[e] + 1;
      for (std::size_t cut = edges[e]; cut < end; ++cut) {
        if (cut / step != strip) {
          by_set(column(std::exchange(strip, cut / step)), CodeSet::of(moving));
          moving = {};
        }
        moving[band_byte(cut % step + 1)] = 1;
      }
    }
    if (!edges.empty()) by_set(column(strip), CodeSet::of(moving));
  }

  void add_tree(const BandedForest& banded, const BandColumns& columns, std::size_t t) {
    const Tree& tree = forest_->trees[t];
    const auto nodes = banded.nodes_of(t);
    const std::size_t swept = std::min(nodes.size(), max_swept_nodes);
    Program program{{moves_.size(), 0}, sets_.size(), exits_.size(),       swept + 1,
                    values_.size(),     tree.width(), swept < nodes.size()};
    const std::vector<std::int32_t> first_steps = add_steps(banded, columns, t, swept);
    exits_.resize(exits_.size() + swept + 1);

    std::array<std::uint8_t, max_swept_nodes> label_of{};
    const auto arrive = [&](std::int32_t child, std::uint8_t label) {
      if (is_leaf(child)) {
        exits_[program.first_exit + label] = child;

      } else if (static_cast<std::size_t>(child) >= swept) {
        exits_[program.first_exit + label] = first_steps[to_size(child)];
      } else {
        label_of[to_size(child)] = label;
      }
    };
    arrive(tree.root(), 0);
    for (std::size_t n = 0; n < swept; ++n) {
      const std::uint8_t from = label_of[n];
      const auto to = static_cast<std::uint8_t>(n + 1);
      for_each_test(
          banded.edges_of(nodes[n]), columns.first_column(nodes[n].axis),
          [&](std::uint32_t column, std::size_t band) {
            moves_.push_back({column, band_byte(band), from, to, false});
          },
          [&](std::uint32_t column, const CodeSet& set) {
            moves_.push_back({column, 0, from, to, true});
            sets_.push_back(set);
          });
      arrive(stayed_at(tree.nodes[n]), from);
      arrive(moved_to(tree.nodes[n]), to);
    }
    program.moves.end = moves_.size();
    programs_.push_back(program);
    keep_values(tree, program);
  }

  void keep_values(const Tree& tree, const Program& program) {
    for (std::size_t j = 0; j < program.width; ++j) {
      for (std::size_t i = 0; i < tree.leaves.size(); ++i) {
        const std::int32_t leaf = program.is_deep ? leaf_child(i) : exits_[program.first_exit + i];
        values_.push_back(tree.values_at(leaf)[j]);
      }
    }
  }

  /// Returns the step at which each node from `swept` on begins.
  std::vector<std::int32_t> add_steps(const BandedForest& banded, const BandColumns& columns,
                                      std::size_t t, std::size_t swept) {
    const auto nodes = banded.nodes_of(t);
    std::vector<std::int32_t> first_steps(swept < nodes.size() ? nodes.size() : 0);
    const auto entry = [&](std::int32_t at) { return is_leaf(at) ? at : first_steps[to_size(at)]; };
    for (std::size_t n = nodes.size(); n-- > swept;) {
      const Node& node = forest_->trees[t].nodes[n];
      first_steps[n] = entry(stayed_at(node));
      const auto add_step = [&](std::uint32_t column, std::size_t test) {
        steps_.push_back(
            {column, static_cast<std::uint32_t>(test), {first_steps[n], entry(moved_to(node))}});
        first_steps[n] = static_cast<std::int32_t>(steps_.size() - 1);
      };
      for_each_test(banded.edges_of(nodes[n]), columns.first_column(nodes[n].axis), add_step,
                    [&](std::uint32_t column, const CodeSet& set) {
                      add_step(column, 256 + step_sets_.size());
                      step_sets_.push_back(set);
                    });
    }
    return first_steps;
  }

  const Forest* forest_;
  std::vector<Program> programs_;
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
