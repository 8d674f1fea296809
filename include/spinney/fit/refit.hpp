#pragma once

// New leaves for a model's splits, from new rows.
//
// It boosts as training does, but each round's trees are the model's own: g and h come from the
// scores so far, and a leaf is the learning rate times -G / (H + l2) over the rows that reach it.

#include <optional>

#include "spinney/base/linkage.hpp"
#include "spinney/loss/any_loss.hpp"
#include "spinney/model.hpp"
#include "spinney/table/labelled_rows.hpp"

namespace spinney {

/// What is not given is as in the model's training.
struct RefitOptions {
  /// A blend has no one rate, and XGBoost's files note none. A fifth of the rows then choose it,
  /// and also whether to start from the old leaves or from nothing.
  std::optional<double> learning_rate = {};
  std::optional<double> l2 = {};
  /// It must have the model's link and outputs.
  std::optional<AnyLoss> loss = {};
};

/// Returns the model with the same splits and derived columns, and with leaves solved on `rows`.
/// Their `X` is as for `Model::predict`, and a class is its place among the model's labels.
Model refit(const Model& model, const LabelledRows& rows, const RefitOptions& options = {},
            const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/refit.ipp"
#endif
