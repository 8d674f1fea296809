#pragma once

// What a gain audit assumes and finds. docs/gain.md walks through it.

#include <optional>
#include <vector>

#include "spinney/core/grow/leaf_solver.hpp"
#include "spinney/model/derived.hpp"

namespace spinney {

struct AuditOptions {
  /// The textbook's price of a leaf.
  double gamma = 0;
  /// As in training. By default the model's own; an XGBoost file has none, and then it is 1.
  std::optional<double> l2 = {};
  /// The value that training used. By default it is the model's own, or else is worked out from
  /// each tree's gains.
  std::optional<double> learning_rate = {};
};

/// Why gain is not the fall in loss. Taken from the gain in this order, they leave the true fall.
struct GainCauses {
  /// Gain omits the 1/2 of the quadratic estimate.
  double half = 0;
  /// It assumes the full step, which the learning rate and l2 cut short. A blend does not say
  /// what its members' rates and weights were, so there this holds the next two causes as well.
  double shrinkage = 0;
  /// It is a sum over the training rows, and these rows are more or fewer.
  double data_size = 0;
  /// These rows pull another way than the training rows did: the split fitted noise.
  double other_rows = 0;
  /// A tree's root moves all scores, and no gain claims that.
  double root_steps = 0;
  /// The loss is not quadratic.
  double approximation = 0;
  /// Each of a round's trees is measured from the same start.
  double overlap = 0;

  [[nodiscard]] double sum() const {
    return half + shrinkage + data_size + other_rows + root_steps + approximation + overlap;
  }
};

/// Of a split, or summed over splits and roots. A fall is of the summed loss, and negative if the
/// loss rose. gain - causes.sum() = fall_together.
struct GainAccount {
  /// As the model stores it.
  double gain = 0;
  /// The same formula, on these rows' G and H.
  double gain_here = 0;
  /// gain_here / 2 - gamma
  double textbook_gain = 0;
  /// The fall in G w + H w^2 / 2 on these rows, for the steps w that the model takes.
  double estimate = 0;
  /// The true fall if the round's other trees stay out.
  double fall_alone = 0;
  /// The true fall with them.
  double fall_together = 0;
  GainCauses causes = {};

  void add(const GainAccount& other) {
    for (const auto field :
         {&GainAccount::gain, &GainAccount::gain_here, &GainAccount::textbook_gain,
          &GainAccount::estimate, &GainAccount::fall_alone, &GainAccount::fall_together}) {
      this->*field += other.*field;
    }
    for (const auto field : {&GainCauses::half, &GainCauses::shrinkage, &GainCauses::data_size,
                             &GainCauses::other_rows, &GainCauses::root_steps,
                             &GainCauses::approximation, &GainCauses::overlap}) {
      causes.*field += other.causes.*field;
    }
  }
};

/// A split moves its rows from the node's own value to its children's.
struct SplitAudit : GainAccount {
  /// As in the node, so it may be a derived column.
  int feature = 0;
  /// G, H and rows, here. With vector leaves, G and H are summed over the outputs.
  Sums left = {};
  Sums right = {};
  /// With vector leaves, the part of `estimate` that each of the tree's outputs has; else empty.
  std::vector<double> estimate_by_output = {};
};

/// The root's account and the splits', summed.
struct TreeAudit : GainAccount {
  /// The first of the `outputs` that it feeds.
  int output = 0;
  /// It is 0 in a blend.
  double learning_rate = 0;
  Sums sums = {};
  GainAccount root = {};
  /// In the order of the tree's nodes.
  std::vector<SplitAudit> splits = {};
  int outputs = 1;
};

struct RoundAudit : GainAccount {
  /// Summed over its trees, but with each row counted once.
  Sums sums = {};
  double loss_after = 0;
};

struct GainAudit : GainAccount {
  int features = 0;
  int outputs = 0;
  double l2 = 0;
  /// Summed over the rows, with their weights.
  double start_loss = 0;
  double final_loss = 0;
  std::vector<TreeAudit> trees = {};
  std::vector<RoundAudit> rounds = {};
  /// The model's, by which a split on one is credited to the features.
  std::vector<DerivedColumn> derived = {};
};

}  // namespace spinney
