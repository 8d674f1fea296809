#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "spinney/explain/shap.hpp"
#include "spinney/explain/shap/forest_game.hpp"

namespace spinney {
namespace detail {

SPINNEY_INLINE std::size_t count_shap_columns(const Model& model, const MatrixView& X, bool pairs) {
  check_columns(model.schema(), X.columns());
  if (pairs && !model.forest().derived.empty()) {
    fail(ErrorCode::invalid_model,
         "SHAP interactions need a model with no derived columns, since one that mixes two "
         "features would pass for their interaction");
  }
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

template <class Real>
MatrixView as_one_row(std::span<const Real> row) {
  return Eigen::Map<const Eigen::RowVectorX<Real>>(row.data(), std::ssize(row));
}

}  // namespace detail

SPINNEY_INLINE Explainer::Explainer(Model model)
    : model_(std::move(model)),
      game_(std::make_shared<const detail::ForestGame>(
          detail::ForestGame::for_single_rows(model_.forest()))),
      player_(
          std::make_unique<detail::RowPlayer>(game_->row_player(detail::engine_of(model_).isa))),
      values_(model_.forest().outputs() *
              detail::shap_width(model_.schema().features.size(), false)) {}

SPINNEY_INLINE Explainer::Explainer(const Explainer& other)
    : model_(other.model_),
      game_(other.game_),
      player_(
          std::make_unique<detail::RowPlayer>(game_->row_player(detail::engine_of(model_).isa))),
      values_(other.values_.size()) {}

SPINNEY_INLINE Explainer& Explainer::operator=(const Explainer& other) {
  Explainer copy(other);
  std::swap(model_, copy.model_);
  game_.swap(copy.game_);
  player_.swap(copy.player_);
  values_.swap(copy.values_);
  return *this;
}

SPINNEY_INLINE Explainer::~Explainer() = default;

SPINNEY_INLINE std::span<const double> Explainer::shap_values(std::span<const double> row) {
  return explain(detail::as_one_row(row));
}

SPINNEY_INLINE std::span<const double> Explainer::shap_values(std::span<const float> row) {
  return explain(detail::as_one_row(row));
}

SPINNEY_INLINE std::span<const double> Explainer::explain(const MatrixView& row) {
  detail::check_columns(model_.schema(), row.columns());
  game_->explain(row, *player_, values_.data());
  return values_;
}

}  // namespace spinney
