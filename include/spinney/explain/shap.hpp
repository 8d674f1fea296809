#pragma once

// Exact TreeSHAP (Lundberg and others, 2020). A feature that is not known is averaged out by the
// trees' own covers. shap/shap_tree.hpp has the mathematics. A derived column counts as a
// feature, and then passes its value to its sources by the rule in source_shares.hpp.

#include <Eigen/Core>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "spinney/model.hpp"
#include "spinney/table/matrix_view.hpp"

namespace spinney {
namespace detail {

class ShapForest;
class ShapEngine;

std::size_t count_shap_columns(const Model& model, const MatrixView& X, bool pairs);
void write_shap(const Model& model, const MatrixView& X, bool pairs, const Execution& execution,
                double* out);

inline Eigen::MatrixXd shap_matrix(const Model& model, const MatrixView& X, bool pairs,
                                   const Execution& execution) {
  Eigen::MatrixXd result(static_cast<Eigen::Index>(X.rows()),
                         static_cast<Eigen::Index>(count_shap_columns(model, X, pairs)));
  write_shap(model, X, pairs, execution, result.data());
  return result;
}

}  // namespace detail

/// Rows x (outputs * (features + 1)). Each output has a column for each feature and then its base
/// value, which together sum to the raw score.
inline Eigen::MatrixXd shap_values(const Model& model, const MatrixView& X,
                                   const Execution& execution = {}) {
  return detail::shap_matrix(model, X, false, execution);
}

/// Rows x (outputs * (features + 1)^2). Each output has a symmetric square whose row i sums to
/// feature i's SHAP value. Its last cell is the base value. It refuses derived columns.
inline Eigen::MatrixXd shap_interactions(const Model& model, const MatrixView& X,
                                         const Execution& execution = {}) {
  return detail::shap_matrix(model, X, true, execution);
}

/// The SHAP values of one row at a time, with the bits of `shap_values`. It prepares the model
/// once, and keeps it alive. Give each thread a copy: copies share what was prepared.
class Explainer {
 public:
  explicit Explainer(Model model);
  Explainer(const Explainer& other);
  Explainer& operator=(const Explainer& other);
  ~Explainer();

  /// A row of `shap_values`, which lasts until the next call. No lock, allocation or thread.
  [[nodiscard]] std::span<const double> shap_values(std::span<const double> row);
  [[nodiscard]] std::span<const double> shap_values(std::span<const float> row);

 private:
  std::span<const double> explain(const MatrixView& row);

  Model model_;
  std::shared_ptr<const detail::ShapForest> forest_;
  std::unique_ptr<detail::ShapEngine> engine_;
  std::vector<double> values_;
};

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/shap.ipp"
#endif
