#pragma once

// From input rows to their SHAP values. Batches and single rows differ only in their player.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/explain/shap/player.hpp"
#include "spinney/explain/shap/row_player.hpp"
#include "spinney/explain/source_shares.hpp"

namespace spinney::detail {

/// The columns for one output.
inline std::size_t shap_width(std::size_t features, bool pairs) {
  return (features + 1) * (pairs ? features + 1 : 1);
}

class ForestGame {
 public:
  explicit ForestGame(const Forest& forest)
      : forest_(&forest),
        features_(forest.schema.features.size()),
        base_values_(forest.trees.empty() ? forest.start_scores
                                          : std::vector<double>(forest.outputs())),
        games_(forest.outputs()) {
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const Range outputs = forest.arrangement().outputs_of(t);
      for (std::size_t k = outputs.begin; k < outputs.end; ++k) {
        TreeGame game = game_of(forest.trees[t], t, k - outputs.begin);
        base_values_[k] = math::sum(base_values_[k], game.expected_value);
        const std::size_t count = game.points();
        if (!rules_.contains(count)) rules_[count] = quadrature(count);
        games_[k].push_back({&forest.trees[t], std::move(game)});
      }
    }
  }

  /// `result` is rows x columns, by column.
  void explain(const MatrixView& X, bool pairs, const Execution& execution, double* result) const {
    Workers workers(execution);
    const std::size_t block_size = RowBlock::rows_for(X, 64);
    std::vector<GamePlayer> players;
    while (players.size() < std::min(workers.count(), ceil_div(X.rows(), block_size))) {
      players.emplace_back(rules_, forest_->columns(), pairs, workers.isa());
    }
    workers.run_blocks(X.rows(), block_size, [&](Range rows, std::size_t worker) {
      explain_rows(players[worker], games_, X, rows_in(rows), pairs, result);
    });
  }

  /// One that a `RowPlayer` can play too.
  static ForestGame for_single_rows(const Forest& forest) {
    ForestGame whole(forest);
    for (const std::vector<PreparedTree>& trees : whole.games_) {
      whole.row_games_.emplace_back(trees, whole.rules_);
    }
    return whole;
  }

  [[nodiscard]] RowPlayer row_player(Isa isa) const { return {*forest_, rules_, isa}; }

  /// For a matrix of one row. It does not allocate.
  void explain(const MatrixView& X, RowPlayer& player, double* result) const {
    const Row only = 0;
    explain_rows(player, row_games_, X, {&only, 1}, false, result);
  }

 private:
  /// Some rows of one output's columns in the result.
  struct Columns {
    double* first;
    std::size_t stride;
    std::size_t rows;

    double* operator[](std::size_t column) const { return first + column * stride; }
  };

  /// For neighbouring `rows`.
  template <class Player, class Games>
  void explain_rows(Player& player, const Games& games, const MatrixView& X,
                    std::span<const Row> rows, bool pairs, double* result) const {
    const std::size_t width = shap_width(features_, pairs);
    player.block.read_and_derive(X, rows, *forest_);
    for (std::size_t k = 0; k < forest_->outputs(); ++k) {
      player.play(games[k]);
      const Columns out{result + k * width * X.rows() + rows[0], X.rows(), rows.size()};
      pairs ? write_interactions(player, out) : write_values(player, out);
      std::fill_n(out[width - 1], rows.size(), base_values_[k]);
    }
  }

  template <class Player>
  void write_values(Player& player, const Columns& out) const {
    for (std::size_t d = forest_->derived.size(); d-- > 0;) {
      for (std::size_t row = 0; row < out.rows; ++row) {
        const auto cell_of = [&](std::size_t j) { return player.block.column(j)[row]; };
        const auto value_of = [&](std::size_t j) -> double& { return player.totals(j, j)[row]; };
        pass_to_sources(forest_->derived[d], value_of(features_ + d), cell_of, value_of);
      }
    }
    for (std::size_t j = 0; j < features_; ++j) {
      const double* totals = player.totals(j, j);
      for (std::size_t row = 0; row < out.rows; ++row) out[j][row] = totals[row];
    }
  }

  /// The diagonal gets what a feature's interactions leave of its SHAP value.
  template <class Player>
  void write_interactions(Player& player, const Columns& out) const {
    const std::size_t side = features_ + 1;
    for (std::size_t i = 0; i < features_; ++i) {
      double* own = out[i * side + i];
      std::copy_n(player.totals(i, i), out.rows, own);
      for (std::size_t j = 0; j < features_; ++j) {
        const double* above = player.totals(i, j);
        const double* below = player.totals(j, i);
        double* pair = out[i * side + j];
        for (std::size_t row = 0; row < out.rows && j != i; ++row) {
          pair[row] = math::product(0.5, math::sum(above[row], below[row]));
          own[row] = math::sum(own[row], -pair[row]);
        }
      }
      std::fill_n(out[i * side + features_], out.rows, 0);
      std::fill_n(out[features_ * side + i], out.rows, 0);
    }
  }

  const Forest* forest_;
  std::size_t features_;
  std::vector<double> base_values_;
  std::vector<std::vector<PreparedTree>> games_;  // by output
  std::vector<RowGame> row_games_;                // the same, if single rows are to be explained
  QuadratureRules rules_;
};

}  // namespace spinney::detail
