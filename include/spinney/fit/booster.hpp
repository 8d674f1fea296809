#pragma once

#include <Eigen/Core>
#include <memory>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/loss/any_loss.hpp"
#include "spinney/policy/options.hpp"

namespace spinney {

namespace detail {
class BoosterState;
}

/// Boosts one round at a time. The caller decides when to stop, so `rounds` and `early_stopping`
/// in the options are for `train` alone. On a cluster's dataset, every rank makes the same calls of
/// the constructor, `step`, `watch` and `evaluate`.
class Booster {
 public:
  Booster(const Dataset& data, const AnyLoss& loss, const TrainOptions& options = {},
          const Execution& execution = {});
  Booster(Booster&& other) noexcept;
  Booster& operator=(Booster&& other) noexcept;
  ~Booster();

  /// One round. The g and h of all outputs come from the scores at its start, and then each output
  /// gets one tree. If it throws, the booster is as it was.
  void step();

  /// One round from the caller's g and h, in the shape of `scores()`. They are used as they are:
  /// no weights are applied, and no leaf is refitted.
  void step(const Numbers& gradients, const Numbers& hessians);

  /// The rounds of a model that it continues are counted too.
  [[nodiscard]] int rounds() const { return static_cast<int>(forest().rounds()); }
  [[nodiscard]] const Forest& forest() const;
  [[nodiscard]] Model model() const { return Model(forest()); }

  /// What has kept the rounds so far from learning, if anything has.
  [[nodiscard]] std::vector<Warning> warnings() const;

  /// Ends the booster, which spares a copy of the trees.
  [[nodiscard]] Forest take_forest() &&;

  /// The raw scores of the dataset's rows, with their offsets: rows x outputs.
  [[nodiscard]] Eigen::MatrixXd scores() {
    using Index = Eigen::Index;
    const Predictions view = current_scores();
    return Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
        view.data, static_cast<Index>(view.rows), static_cast<Index>(view.outputs),
        {static_cast<Index>(view.output_stride)});
  }

  /// Adds to what `evaluate` measures: these metrics, or else the loss's own. `validation` has the
  /// training set's bins.
  void watch(const Dataset& validation, std::vector<Metric> metrics = {});

  /// The watched metrics after the rounds so far, set by set.
  [[nodiscard]] std::vector<double> evaluate();

 private:
  Predictions current_scores();

  std::unique_ptr<detail::BoosterState> state_;
};

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/booster.ipp"
#endif
