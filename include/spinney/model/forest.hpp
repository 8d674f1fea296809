#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spinney/model/derived.hpp"
#include "spinney/model/interval.hpp"
#include "spinney/model/link.hpp"
#include "spinney/model/rounds.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {

/// Everything that a model knows. An output's raw score is the sum of its trees, in their order.
struct Forest {
  Schema schema = {};
  Link link = Link::identity;
  /// One for each output: the scores after no rounds. Each output's first tree includes its own.
  std::vector<double> start_scores = {};
  /// They go round by round. Unless there are `places`, a round goes output by output.
  std::vector<Tree> trees = {};

  /// The trees that each output gains in a round.
  std::uint32_t parallel_trees = 1;
  /// As in a random forest: raw scores are divided by the number of rounds before the link.
  bool averaged = false;
  /// Raw scores are multiplied by this before the link.
  double link_scale = 1;
  /// Whether an entry that sparse input leaves out is missing, rather than 0.
  bool absent_is_missing = false;
  /// Notes, which prediction ignores. `origin_of` reads those on how it was trained.
  std::map<std::string, std::string> attributes = {};
  /// One for each tree, where rounds differ or trees have vector leaves; otherwise empty. The first
  /// round must feed every output.
  std::vector<TreePlace> places = {};
  /// It is applied after the link, which must be `sorted`, to three outputs.
  std::optional<Interval> interval = {};
  /// A node's feature counts the schema's features, and then these.
  std::vector<DerivedColumn> derived = {};
  /// No prediction is below this. It is applied last, and raw scores do not have it.
  std::optional<double> floor = {};
  /// A classifier with one output answers class 1 where the probability is above this.
  double class_threshold = 0.5;

  bool operator==(const Forest&) const = default;

  [[nodiscard]] std::size_t outputs() const { return start_scores.size(); }
  /// The inputs and the derived columns.
  [[nodiscard]] std::size_t columns() const { return schema.features.size() + derived.size(); }
  [[nodiscard]] detail::Rounds arrangement() const {
    return {trees, places, outputs(), parallel_trees};
  }
  /// Where rounds differ, it counts the trees of the first.
  [[nodiscard]] std::size_t trees_per_round() const { return arrangement().trees_before(1); }
  [[nodiscard]] std::size_t rounds() const { return arrangement().count(); }
  /// For vector leaves, it is the first of the tree's outputs.
  [[nodiscard]] std::size_t output_of(std::size_t tree) const {
    return arrangement().outputs_of(tree).begin;
  }
  [[nodiscard]] bool has_vector_leaves() const {
    for (const Tree& tree : trees) {
      if (!tree.values.empty()) return true;
    }
    return false;
  }

  /// 0 unless the link scores classes.
  [[nodiscard]] std::size_t classes() const { return detail::classes_of(link, outputs()); }

  [[nodiscard]] double absent_value() const { return absent_is_missing ? math::nan : 0; }
};

namespace detail {

/// The stated limits on any model. They keep a small, false file from claiming much memory.

inline constexpr std::size_t max_outputs = std::size_t{1} << 17;
inline constexpr std::size_t max_model_leaves = (std::size_t{1} << 31) - 1;
/// This limits the formats that do not state their own size.
inline constexpr std::uint64_t max_imported_bytes = std::uint64_t{2} << 30;

/// Drops places that say nothing new, so that equal models have equal bytes.
inline void simplify_places(Forest& forest) {
  if (forest.places.empty()) return;
  const std::optional<std::size_t> parallel = forest.arrangement().regular_parallel();
  if (!parallel) return;
  forest.parallel_trees = static_cast<std::uint32_t>(*parallel);
  forest.places.clear();
}

inline void keep_first_rounds(Forest& forest, std::size_t count) {
  forest.trees.resize(forest.arrangement().trees_before(count));
  if (!forest.places.empty()) forest.places.resize(forest.trees.size());
}

/// What the link is applied to, for a raw score from `used_rounds`.
inline double link_input(const Forest& forest, double raw, std::size_t used_rounds) {
  if (forest.averaged && used_rounds > 0)
    raw = math::quotient(raw, static_cast<double>(used_rounds));
  return math::product(forest.link_scale, raw);
}

inline void raise_to(double floor, std::span<double> predictions) {
  for (double& prediction : predictions) prediction = std::max(prediction, floor);
}

/// Turns one row's raw scores from `used_rounds` into its predictions.
inline void finish_scores(const Forest& forest, std::size_t used_rounds, std::span<double> scores) {
  for (double& score : scores) score = link_input(forest, score, used_rounds);
  apply_link(forest.link, scores);
  if (forest.interval) apply_interval(*forest.interval, scores[0], scores[1], scores[2]);
  if (forest.floor) raise_to(*forest.floor, scores);
}

/// `finish_scores` for many rows, with the same bits. Output k of row i is at [k * stride + i], and
/// each output is padded to a multiple of `row_padding`.
inline void finish_rows(const Forest& forest, std::size_t used_rounds, Isa isa, double* scores,
                        std::size_t stride, std::size_t rows) {
  const bool scales = forest.averaged || forest.link_scale != 1;
  for (std::size_t k = 0; scales && k < forest.outputs(); ++k) {
    for (double& score : std::span(scores + k * stride, rows))
      score = link_input(forest, score, used_rounds);
  }
  apply_link_to_rows(forest.link, isa, scores, stride, forest.outputs(), rows, scores, stride);
  for (std::size_t i = 0; forest.interval && i < rows; ++i)
    apply_interval(*forest.interval, scores[i], scores[stride + i], scores[2 * stride + i]);
  for (std::size_t k = 0; forest.floor && k < forest.outputs(); ++k)
    raise_to(*forest.floor, {scores + k * stride, rows});
}

}  // namespace detail
}  // namespace spinney
