#pragma once

// The scale of an `Aft` loss that was given none.
//
// The scale is the spread that the features leave. The labels alone overstate it, and the residuals
// of training rows understate it, so it is fitted by maximum likelihood to the out-of-fold scores
// of short pilot runs. Censored rows make the best scores depend on the scale, so each round of the
// pilots uses the scale that fitted the round before.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "spinney/base/math/digest.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/loss/any_loss.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

/// `Pilot` is the booster's state, which in turn needs this file.
template <class Pilot>
class ScaleSearch {
 public:
  [[gnu::cold]] ScaleSearch(const AnyLoss& loss, const Dataset& data, const Execution& execution)
      : loss_(loss),
        data_(data),
        execution_(execution),
        workers_(execution),
        targets_(data.targets()),
        place_(targets_.shards.place(targets_.rows())),
        times_(targets_.rows()) {}

  [[gnu::cold]] AnyLoss run() {
    fit_to_constant();
    // Trees that were grown under too wide a scale leave errors of their own, so a pass that
    // narrows it much is repeated.
    for (int pass = 0; pass < 3 && place_.total >= 4 * folds; ++pass) {
      const double before = scale_;
      fit_out_of_fold();
      if (scale_ > 0.8 * before) break;
    }
    // Three digits are more than the rows can tell, and keep the loss's name short.
    double unit = 1;
    while (scale_ * unit < 100) unit *= 10;
    return at(math::quotient(std::floor(math::product(scale_, unit) + 0.5), unit));
  }

 private:
  static constexpr std::size_t folds = 5;

  [[nodiscard]] AnyLoss at(double scale) const {
    return loss_.fitted_to({.own_loss = concat(loss_.name(), " ", scale)});
  }

  [[nodiscard]] std::unique_ptr<Pilot> start_pilot() const {
    const TrainOptions options{.learning_rate = 0.3, .tree = {.max_leaves = 15, .min_rows = 10}};
    return std::make_unique<Pilot>(data_, at(scale_), options, execution_);
  }

  /// Moves the scale to where `times_` are likeliest for `rows`, and returns the loss there. The
  /// loss is convex in 1 / scale, so it has one valley.
  double descend(const Targets& rows) {
    const auto loss_at = [&](double scale) {
      return erased(at(scale).metric())({times_.data(), times_.size(), 1, 0}, rows, workers_);
    };
    double least = loss_at(scale_);
    for (const double factor : {1.5, 1 / 1.5, 1.03, 1 / 1.03}) {
      for (;;) {
        const double next = std::clamp(scale_ * factor, 1e-3, 1e3);
        const double loss = loss_at(next);
        if (!(loss < least - 1e-9)) break;
        least = loss;
        scale_ = next;
      }
    }
    return least;
  }

  /// The best constant and the best scale, in turn. A booster starts from that constant.
  void fit_to_constant() {
    double before = 0;
    for (int turn = 0; turn < 20 && scale_ != before; ++turn) {
      before = scale_;
      const std::unique_ptr<Pilot> pilot = start_pilot();
      const Predictions scores = pilot->scores();
      for (std::size_t row = 0; row < times_.size(); ++row) times_[row] = math::exp(scores(row, 0));
      descend(targets_);
    }
  }

  /// Copies of a row must share a fold, and they share their labels, so a hash of the labels deals
  /// the rows. Labels that many rows have by nature, such as the end of a study, go by row instead.
  [[nodiscard]] std::vector<std::size_t> deal_rows() const {
    constexpr int buckets = 4000;
    std::vector<double> bucket_of(targets_.rows());
    std::vector<double> labels(targets_.columns);
    for (std::size_t row = 0; row < bucket_of.size(); ++row) {
      targets_.read_row(row, labels);
      bucket_of[row] = static_cast<double>(Digest().add(labels).value % buckets);
    }
    const std::vector<double> shares =
        Targets{bucket_of, {}, {}, 1, targets_.shards}.class_shares(buckets);
    const double common = std::max(0.01, math::quotient(4.5, static_cast<double>(place_.total)));
    std::vector<std::size_t> fold_of(bucket_of.size());
    for (std::size_t row = 0; row < fold_of.size(); ++row) {
      const auto bucket = static_cast<std::size_t>(bucket_of[row]);
      fold_of[row] = (shares[bucket] > common ? scramble(place_.first + row) : bucket) % folds;
    }
    return fold_of;
  }

  /// A large table has held-out rows enough with fewer pilots than folds.
  void fit_out_of_fold() {
    fold_of_ = deal_rows();
    std::vector<std::unique_ptr<Pilot>> pilots(std::min(folds, ceil_div(25'000, place_.total)));
    for (std::unique_ptr<Pilot>& pilot : pilots) pilot = start_pilot();
    std::vector<double> weights(fold_of_.size());
    for (std::size_t row = 0; row < weights.size(); ++row)
      weights[row] = fold_of_[row] < pilots.size() ? targets_.weight(row) : 0;
    Targets held_out = targets_;
    held_out.weights = weights;

    const double widest = scale_;
    double best_scale = scale_;
    double least = math::infinity;
    for (int round = 0, stale = 0; round < 100 && stale < 5; ++round) {
      for (std::size_t fold = 0; fold < pilots.size(); ++fold)
        step(*pilots[fold], fold, std::min(scale_, widest));
      const double loss = descend(held_out);
      stale = loss < least - 2e-3 ? 0 : stale + 1;
      if (loss < least) best_scale = scale_;
      least = std::min(least, loss);
    }
    scale_ = best_scale;
  }

  /// Grows a tree on the rows outside `fold`, and notes the times that result for those in it. An
  /// average row's h is near 1 whatever the scale and the weights, so that the options mean the
  /// same.
  void step(Pilot& pilot, std::size_t fold, double scale) {
    const AnyLoss loss = at(scale);
    const double unit =
        math::quotient(scale * scale * static_cast<double>(place_.total), targets_.total_weight());
    const std::size_t rows = times_.size();
    std::vector<Derivatives> all(rows);
    std::vector<double> gradients(rows);
    std::vector<double> hessians(rows);
    Predictions scores = pilot.scores();
    workers_.run_blocks(rows, 2048, [&](Range block, std::size_t /*worker*/) {
      erased(loss).derive({scores.data + block.begin, 0,
                           targets_.labels.subspan(block.begin, block.size()), rows, workers_.isa(),
                           nullptr, &all[block.begin], 0});
      for (std::size_t row = block.begin; row < block.end; ++row) {
        const double weight = fold_of_[row] == fold ? 0 : unit * targets_.weight(row);
        gradients[row] = weight * all[row].gradient;
        hessians[row] = weight * all[row].hessian;
      }
    });
    pilot.step(gradients, hessians);
    scores = pilot.scores();
    for (std::size_t row = 0; row < rows; ++row) {
      if (fold_of_[row] == fold) times_[row] = math::exp(scores(row, 0));
    }
  }

  const AnyLoss& loss_;
  const Dataset& data_;
  const Execution& execution_;
  Workers workers_;
  Targets targets_;
  Shards::Place place_;
  double scale_ = 1;
  /// Each row's predicted median.
  std::vector<double> times_;
  std::vector<std::size_t> fold_of_;
};

/// `loss` itself, unless it leaves its scale to training. It then takes the scale of the model that
/// is continued, whose origin is `start`, or else one that is fitted to `data`.
template <class Pilot>
AnyLoss with_fitted_scale(const AnyLoss& loss, const Dataset& data, const Origin& start,
                          const Execution& execution) {
  AnyLoss continued = loss.fitted_to(start);
  return erased(continued).fitted_to ? ScaleSearch<Pilot>(loss, data, execution).run() : continued;
}

}  // namespace spinney::detail
