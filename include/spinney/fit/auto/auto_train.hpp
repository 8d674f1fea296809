#pragma once

// The best model with no tuning. A few unlike kinds of booster, the members, are each trained on
// every fold and stopped early. Their raw scores are blended to make the out-of-fold loss least,
// and all their trees are merged into one ordinary model.

#include <Eigen/Core>
#include <concepts>
#include <cstddef>
#include <utility>

#include "spinney/base/linkage.hpp"
#include "spinney/fit/auto/auto_fit.hpp"
#include "spinney/fit/auto/auto_options.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/loss/any_loss.hpp"

namespace spinney {

/// `X`, `y` and `data` are as for a `Dataset`, but the members choose their own bins
/// unless `data` gives them. It serves regression,
/// count and class losses, on one machine.
AutoFit auto_train(const MatrixView& X, const Numbers& y, const AnyLoss& loss,
                   const DatasetOptions& data = {}, const AutoOptions& options = {},
                   const Execution& execution = {});

template <std::same_as<Columns> Table>
AutoFit auto_train(const Table& X, const Numbers& y, const AnyLoss& loss, DatasetOptions data = {},
                   const AutoOptions& options = {}, const Execution& execution = {}) {
  const Eigen::MatrixXd matrix = X.matrix(detail::adopt_columns(X, data, execution), execution);
  return auto_train(matrix, y, loss, data, options, execution);
}

/// The `AutoOptions::max_bytes` that leaves room in `max_bytes` for notes that `set_origin` will
/// add.
inline std::size_t room_beside(const Origin& notes, std::size_t max_bytes) {
  std::size_t needed = 8;
  // The file's coder may take a third more than plain text.
  for (const auto& [key, note] : detail::notes_of(notes))
    needed += 8 + (key.size() + note.size()) * 3 / 2;
  return max_bytes > needed ? max_bytes - needed : max_bytes == 0 ? 0 : 1;
}

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/auto/auto_train.ipp"
#endif
