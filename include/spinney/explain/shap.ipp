#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "spinney/explain/shap.hpp"
#include "spinney/explain/shap/shap_forest.hpp"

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
  ShapForest(model.forest()).explain(X, pairs, execution, out);
}

inline std::unique_ptr<ShapEngine> engine_for_rows(const ShapForest& forest, const Model& model) {
  return std::make_unique<ShapEngine>(forest.engine_for(1, false, engine_of(model).isa));
}

template <class Real>
MatrixView as_one_row(std::span<const Real> row) {
  return Eigen::Map<const Eigen::RowVectorX<Real>>(row.data(), std::ssize(row));
}

}  // namespace detail

SPINNEY_INLINE Explainer::Explainer(Model model)
    : model_(std::move(model)),
      forest_(std::make_shared<const detail::ShapForest>(model_.forest())),
      engine_(detail::engine_for_rows(*forest_, model_)),
      values_(model_.forest().outputs() *
              detail::shap_width(model_.schema().features.size(), false)) {}

SPINNEY_INLINE Explainer::Explainer(const Explainer& other)
    : model_(other.model_),
      forest_(other.forest_),
      engine_(detail::engine_for_rows(*forest_, model_)),
      values_(other.values_.size()) {}

SPINNEY_INLINE Explainer& Explainer::operator=(const Explainer& other) {
  Explainer copy(other);
  std::swap(model_, copy.model_);
  forest_.swap(copy.forest_);
  engine_.swap(copy.engine_);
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
  const detail::Row only = 0;
  forest_->explain_rows(*engine_, row, {&only, 1}, false, values_.data());
  return values_;
}

}  // namespace spinney
