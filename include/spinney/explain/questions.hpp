#pragma once

// Ranks each feature's best question about the classes, at any node of a tree.

#include <string>
#include <vector>

#include "spinney/explain/impurity/measures.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/model/tree.hpp"

namespace spinney {

/// One feature's best question, by every measure. Its thresholds are the dataset's bin edges.
struct RankedQuestion {
  int feature = 0;
  std::string text = {};
  /// One node, whose left leaf is "yes". Its leaves hold their rows.
  Tree stump = {};
  /// The weight of each class on each side.
  std::vector<double> yes = {};
  std::vector<double> no = {};
  double gini_gain = 0;
  double information_gain = 0;
  double gain_ratio = 0;
  double newton_gain = 0;
};

/// A step on the way to a node.
struct Answer {
  RankedQuestion question;
  bool yes = true;
};

/// Best first, among the rows that give the answers on `path`. The labels are classes from 0.
/// A feature with no question that gains is left out, and equals go to the lowest feature.
std::vector<RankedQuestion> rank_questions(const Dataset& data, const QuestionOptions& options = {},
                                           const std::vector<Answer>& path = {},
                                           const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/questions.ipp"
#endif
