#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "spinney/core/link.hpp"
#include "spinney/core/schema.hpp"
#include "spinney/tree/tree.hpp"

namespace spinney {

/// Everything that a model knows. An output's raw score is the sum of its trees, in their order.
struct Forest {
  Schema schema = {};
  Link link = Link::identity;
  /// One for each output: the scores after no rounds. Each output's first tree includes its own.
  std::vector<double> start_scores = {};
  /// Round by round, and within a round output by output.
  std::vector<Tree> trees = {};

  // The rest is for imported models.

  /// The trees that each output gains in a round.
  std::uint32_t parallel_trees = 1;
  /// As in a random forest: raw scores are divided by the number of rounds before the link.
  bool averaged = false;
  /// Raw scores are multiplied by this before the link.
  double link_scale = 1;
  /// Whether an entry that sparse input leaves out is missing, rather than 0.
  bool absent_is_missing = false;
  /// Notes, such as the loss's name or XGBoost's best_iteration. Prediction ignores them.
  std::map<std::string, std::string> attributes = {};

  bool operator==(const Forest&) const = default;

  [[nodiscard]] std::size_t outputs() const { return start_scores.size(); }
  [[nodiscard]] std::size_t trees_per_round() const { return outputs() * parallel_trees; }
  [[nodiscard]] std::size_t rounds() const { return trees.size() / trees_per_round(); }
  [[nodiscard]] std::size_t output_of(std::size_t tree) const {
    return tree / parallel_trees % outputs();
  }

  /// 0 unless the link scores classes.
  [[nodiscard]] std::size_t classes() const { return detail::classes_of(link, outputs()); }

  [[nodiscard]] double absent_value() const { return absent_is_missing ? math::nan : 0; }
};

namespace detail {

/// The stated limits on any model. They keep a small, false file from claiming much memory.
inline constexpr std::size_t max_features = std::size_t{1} << 24;
inline constexpr std::size_t max_outputs = std::size_t{1} << 17;
inline constexpr std::size_t max_model_leaves = (std::size_t{1} << 31) - 1;

/// The tree that comes `index`th when the outputs take one each in turn.
inline std::size_t tree_in_turn(const Forest& forest, std::size_t index) {
  const std::size_t within = index % forest.trees_per_round();
  return index - within + within % forest.outputs() * forest.parallel_trees +
         within / forest.outputs();
}

/// What the link is applied to, for a raw score from `used_rounds`.
inline double link_input(const Forest& forest, double raw, std::size_t used_rounds) {
  if (forest.averaged && used_rounds > 0)
    raw = math::quotient(raw, static_cast<double>(used_rounds));
  return math::product(forest.link_scale, raw);
}

}  // namespace detail
}  // namespace spinney
