#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "spinney/explain/shap.hpp"
#include "spinney/explain/shap/player.hpp"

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
        const std::size_t count = points_for(game);
        if (!rules_.contains(count)) rules_[count] = quadrature(count);
        games_[k].emplace_back(&forest.trees[t], std::move(game));
      }
    }
  }

  void explain(const MatrixView& X, bool pairs, const Execution& execution, double* result) const {
    const std::size_t width = shap_width(features_, pairs);
    Workers workers(execution);
    const std::size_t block_size = RowBlock::rows_for(X, 64);
    std::vector<GamePlayer> players;
    while (players.size() < std::min(workers.count(), ceil_div(X.rows(), block_size))) {
      players.emplace_back(features_, pairs, workers.isa());
    }
    workers.run_blocks(X.rows(), block_size, [&](Range rows, std::size_t worker) {
      GamePlayer& player = players[worker];
      player.block.read(X, rows_in(rows), *forest_);
      for (std::size_t k = 0; k < forest_->outputs(); ++k) {
        player.clear();
        for (const auto& [tree, game] : games_[k])
          player.play(*tree, game, rules_.at(points_for(game)));
        const Columns out{result + k * width * X.rows() + rows.begin, X.rows(), rows.size()};
        pairs ? write_interactions(player, out) : write_values(player, out);
        std::fill_n(out[width - 1], rows.size(), base_values_[k]);
      }
    });
  }

 private:
  /// Some rows of one output's columns in the result.
  struct Columns {
    double* first;
    std::size_t stride;
    std::size_t rows;

    double* operator[](std::size_t column) const { return first + column * stride; }
  };

  /// The integrands' degree is one less than the players.
  static std::size_t points_for(const TreeGame& game) { return ceil_div(game.players, 2); }

  void write_values(GamePlayer& player, const Columns& out) const {
    for (std::size_t j = 0; j < features_; ++j) std::copy_n(player.totals(j, j), out.rows, out[j]);
  }

  /// The diagonal gets what a feature's interactions leave of its SHAP value.
  void write_interactions(GamePlayer& player, const Columns& out) const {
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
  std::vector<std::vector<std::pair<const Tree*, TreeGame>>> games_;  // by output
  std::map<std::size_t, std::vector<QuadraturePoint>> rules_;
};

SPINNEY_INLINE std::size_t count_shap_columns(const Model& model, const MatrixView& X, bool pairs) {
  check_columns(model.schema(), X.columns());
  const std::size_t width = shap_width(X.columns(), pairs);
  const double numbers = static_cast<double>(width) * model.outputs() *
                         static_cast<double>(std::max<std::size_t>(X.rows(), 1));
  if (numbers <= 0x1p40) return model.forest().outputs() * width;
  fail(ErrorCode::invalid_data, "the SHAP values would be ", numbers,
       " numbers, which is over the limit of 2^40");
}

SPINNEY_INLINE void write_shap(const Model& model, const MatrixView& X, bool pairs,
                               const Execution& execution, double* out) {
  ForestGame(model.forest()).explain(X, pairs, execution, out);
}

}  // namespace spinney::detail
