#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

#include "spinney/fit/result.hpp"

namespace spinney {

/// One kind of booster that `auto_train` tried.
struct AutoMember {
  std::string name = {};
  /// Its share of the blend. The weights sum to 1, and a member of weight 0 is not in the model.
  double weight = 0;
  /// The rounds that it keeps on each fold.
  int rounds = 0;
  /// Its own out-of-fold loss.
  double loss = 0;
  /// `finished` if it was still improving when it reached the cap on rounds.
  Stop stop = Stop::early_stopping;
};

struct AutoFit {
  Model model;
  /// Where they hardly beat the best constant, a last member named "constant" takes some or all of
  /// the weight. Under `max_bytes`, one named "distilled" or "first rounds" may take all of it.
  std::vector<AutoMember> members = {};
  int folds = 0;
  /// The name of the loss's own metric, and the model's value of it out of fold.
  std::string metric = {};
  double loss = 0;
  /// What `out_of_fold` shows, column by column.
  std::vector<double> out_of_fold_values = {};
  /// `cancelled`; or `finished` if any member reached the cap on rounds; or else `early_stopping`.
  Stop stop = Stop::early_stopping;
  std::vector<Warning> warnings = {};

  /// The rows of `X` x outputs, after the link and with their offsets: each from trees that did not
  /// see that row. NaN for a row that no fold held out.
  [[nodiscard]] Eigen::Map<const Eigen::MatrixXd> out_of_fold() const {
    return {out_of_fold_values.data(), std::ssize(out_of_fold_values) / model.outputs(),
            model.outputs()};
  }
};

}  // namespace spinney
