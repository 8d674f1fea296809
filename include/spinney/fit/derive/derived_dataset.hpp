#pragma once

// A dataset with derived columns, for plain `train`. The model computes them too, so its callers
// pass raw columns.
//
// Some are fitted to labels. The rows are dealt into parts, and a row's values come from the other
// parts, so its own label never reaches its features. The model keeps a fit to all the rows.

#include <concepts>
#include <utility>

#include "spinney/base/linkage.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/fit/derive/derived_options.hpp"
#include "spinney/loss/any_loss.hpp"

namespace spinney {

/// Like a `Dataset` from the same arguments, for regression, count and class losses. `with_rows`
/// takes raw columns. If any column is fitted to labels, `subset` and `cross_validate` are refused,
/// since held-out labels would reach the training rows; `auto_train` fits them again for each fold.
Dataset with_derived_columns(const MatrixView& X, Numbers y, const AnyLoss& loss,
                             const DatasetOptions& options = {}, const DerivedOptions& derived = {},
                             const Execution& execution = {});

template <std::same_as<Columns> Table>
Dataset with_derived_columns(const Table& X, Numbers y, const AnyLoss& loss,
                             DatasetOptions options = {}, const DerivedOptions& derived = {},
                             const Execution& execution = {}) {
  const Eigen::MatrixXd matrix = X.matrix(detail::adopt_columns(X, options, execution), execution);
  return with_derived_columns(matrix, std::move(y), loss, options, derived, execution);
}

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/derive/derived_dataset.ipp"
#endif
