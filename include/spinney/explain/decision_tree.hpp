#pragma once

// One classification tree, grown by impurity.

#include "spinney/explain/impurity/measures.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/model.hpp"

namespace spinney {

struct DecisionTreeOptions {
  Criterion criterion = Criterion::gini;
  /// 0 for no limit.
  int max_depth = 0;
  /// The fewest rows in a leaf.
  int min_rows = 1;
  /// A split's fall in impurity, times its share of all the weight, must exceed this. Impurity is
  /// entropy for `entropy` and `gain_ratio`, and otherwise Gini's.
  double min_decrease = 0;
  /// For the Newton gain.
  double l2 = 0;
};

/// An ordinary model of one round, which predicts each leaf's shares of the classes. Its hessians
/// are the rows' weights, and its gains sum to the total weight times the fall in impurity.
Model grow_decision_tree(const Dataset& data, const DecisionTreeOptions& options = {},
                         const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/decision_tree.ipp"
#endif
