#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/fit/dealing.hpp"
#include "spinney/fit/folds.hpp"
#include "spinney/fit/intervals.hpp"
#include "spinney/fit/scores_of.hpp"
#include "spinney/loss/quantiles.hpp"

namespace spinney {
namespace detail {

inline void check_level(double level) {
  check_option(level >= 1e-6 && level <= 1 - 1e-9, "interval level", "above 0 and below 1", level);
}

/// So that the rounding of a level such as 0.9 asks for no further row.
inline double whole_rows(double rows) { return std::ceil(math::product(rows, 1 - 1e-12)); }

/// Kish's effective number of rows, (sum of w)^2 / (sum of w^2).
inline double effective_rows(std::span<const double> weights, const Shards& shards = {}) {
  const Targets own{weights, weights, {}, 1, shards};
  return math::quotient(own.total_weight(), own.mean_label());
}

inline std::vector<double> weights_of(const Targets& targets) {
  std::vector<double> weights(targets.rows());
  for (std::size_t row = 0; row < weights.size(); ++row) weights[row] = targets.weight(row);
  return weights;
}

/// Copies of a row tell no more than one row of their total weight.
inline double effective_rows(const Dataset& data) {
  const Units units = number_copies(data);
  std::vector<double> totals(count_units(units));
  for (std::size_t row = 0; const double weight : shards_of(data).join(weights_of(data.targets())))
    totals[units[row++]] += weight;
  return effective_rows(totals);
}

/// The greatest of n distances bounds a new one with the chance n / (n + 1).
inline void check_enough_rows(double rows, double level, std::string_view remedy) {
  const double needed = whole_rows(math::quotient(level, 1 - level));
  const double counted = std::floor(math::product(rows, 1 + 1e-12));
  if (counted >= needed) return;
  fail(ErrorCode::invalid_data, "too few rows to calibrate an interval of level ", level,
       ": it needs ", std::llround(needed), " held-out rows, and these count as ",
       std::llround(counted), "; ", remedy);
}

/// The least margin, to within a rounding, that takes `upper` to `label`.
inline double distance_above(double upper, double label) {
  const double distance = math::sum(label, -upper);
  return math::sum(upper, distance) < label ? std::nextafter(distance, math::infinity) : distance;
}

/// The rows count as `n`.
inline double conformal_margin(const Predictions& scores, const Targets& targets, double n,
                               double level) {
  check_enough_rows(n, level, "give more rows, or lower the level");
  std::vector<double> distances;
  std::vector<double> weights;
  for (std::size_t row = 0; row < scores.rows; ++row) {
    if (targets.weight(row) == 0) continue;
    const auto [lower, upper] = std::minmax({scores(row, 0), scores(row, 1), scores(row, 2)});
    const double label = targets.labels[row];
    distances.push_back(std::max(distance_above(upper, label), distance_above(-lower, -label)));
    weights.push_back(targets.weight(row));
  }
  const double error = std::sqrt(math::product(n, math::product(level, 1 - level)));
  const double k = std::min(n, whole_rows(math::sum(math::product(level, n + 1), error)));
  return Targets{distances, weights, {}, 1, targets.shards}.quantile(math::quotient(k - 0.5, n));
}

/// Offsets for each quantile would not follow the outputs when those change places.
[[noreturn]] inline void refuse_offsets(std::size_t offsets, std::size_t rows) {
  fail(ErrorCode::invalid_data, "an interval takes one offset a row, not ", offsets, " for ", rows,
       " rows");
}

inline void check_three_quantiles(const Forest& forest) {
  if (forest.link == Link::sorted && forest.outputs() == 3 && !forest.averaged &&
      forest.link_scale == 1)
    return;
  fail(ErrorCode::invalid_model, "an interval needs a model of three quantiles, as from ",
       "interval_loss, but this has the ", name(forest.link), " link and ", forest.outputs(),
       forest.outputs() == 1 ? " output" : " outputs");
}

/// Exchanges the first two outputs, so that each raw score stands where its prediction will.
inline void put_median_first(Forest& forest) {
  std::swap(forest.start_scores[0], forest.start_scores[1]);
  if (forest.places.empty()) {
    for (std::size_t round = 0; round < forest.rounds(); ++round) {
      Tree* const first = &forest.trees[forest.arrangement().trees_before(round)];
      std::swap_ranges(first, first + forest.parallel_trees, first + forest.parallel_trees);
    }
  }
  for (std::size_t t = 0; t < forest.places.size(); ++t) {
    std::vector<double>& values = forest.trees[t].values;
    if (forest.trees[t].width() == 2)
      fail(ErrorCode::invalid_model, "tree ", t, " feeds two of the interval's three outputs");
    for (std::size_t i = 0; i < values.size(); i += 3) std::swap(values[i], values[i + 1]);
    std::uint32_t& output = forest.places[t].output;
    if (values.empty() && output < 2) output = 1 - output;
  }
}

inline Model with_interval(Forest forest, const Predictions& scores, const Targets& targets,
                           double effective, double level) {
  targets.shards.require_same(Digest().add(level).value, "the interval's level");
  if (!forest.interval) put_median_first(forest);
  // The trees' rows may have had no negative label, where these have one.
  const auto is_below_floor = [&](double label) { return forest.floor && label < *forest.floor; };
  if (targets.shards.sum(to_size(std::ranges::count_if(targets.labels, is_below_floor))) > 0)
    forest.floor.reset();
  forest.interval = {level, conformal_margin(scores, targets, effective, level)};
  return Model(std::move(forest));
}

SPINNEY_INLINE Model with_interval(Forest quantiles, const Predictions& scores,
                                   const Dataset& held_out, double level) {
  return with_interval(std::move(quantiles), scores, held_out.targets(), effective_rows(held_out),
                       level);
}

SPINNEY_INLINE void check_can_calibrate(const Dataset& held_out, double level) {
  const std::size_t rows = held_out.rows();
  if (const std::size_t each = contents_of(held_out).row_data.offset_columns; each > 1)
    refuse_offsets(each * rows, rows);
  check_enough_rows(effective_rows(held_out), level, "give more rows, or lower the level");
}

}  // namespace detail

SPINNEY_INLINE AnyLoss interval_loss(double level) {
  detail::check_level(level);
  // Rounded, so that 0.9 gives the very quantiles that are written 0.05 and 0.95.
  const auto halved = [](double x) { return math::quotient(std::round(x * 5e11), 1e12); };
  return Quantiles{halved(1 - level), 0.5, halved(1 + level)};
}

SPINNEY_INLINE Model calibrate_interval_from_scores(const Model& quantiles, const Numbers& scores,
                                                    const Numbers& labels, double level,
                                                    const Numbers& weights,
                                                    const Execution& execution) {
  const Shards shards(execution.cluster.get());
  std::optional<Model> model;
  shards.together([&] {
    detail::check_level(level);
    detail::check_three_quantiles(quantiles.forest());
    const Targets targets{
        detail::as_vector(labels, "labels"), detail::as_vector(weights, "weights"), {}, 1, shards};
    const std::size_t rows = targets.rows();
    if (scores.span().size() != 3 * rows || (rows > 0 && scores.columns() != 3)) {
      detail::fail(ErrorCode::invalid_data, "the scores must be ", rows, " labels x 3, not ",
                   scores.span().size() / scores.columns(), " x ", scores.columns());
    }
    detail::check_targets(targets, rows);
    detail::check_finite(scores.span(), rows, "score");
    model =
        detail::with_interval(quantiles.forest(), {scores.span().data(), rows, 3, rows}, targets,
                              detail::effective_rows(detail::weights_of(targets), shards), level);
  });
  return std::move(*model);
}

SPINNEY_INLINE Model calibrate_interval(const Model& quantiles, const LabelledRows& held_out,
                                        double level, const Execution& execution) {
  const std::size_t rows = held_out.X.rows();
  std::vector<double> scores(3 * rows);
  Shards(execution.cluster.get()).together([&] {
    detail::check_three_quantiles(quantiles.forest());
    const std::span<const double> offsets = held_out.offsets.span();
    if (offsets.empty() && rows > 0 && quantiles.origin().has_offsets) {
      detail::fail(ErrorCode::invalid_data,
                   "the model was trained with offsets, so the held-out rows need theirs");
    }
    if (!offsets.empty() && offsets.size() != rows) detail::refuse_offsets(offsets.size(), rows);
    detail::write_predictions(quantiles, held_out.X, {.raw = true}, execution,
                              {scores.data(), 1, rows});
    for (std::size_t i = 0; !offsets.empty() && i < scores.size(); ++i)
      scores[i] += offsets[i % rows];
  });
  return calibrate_interval_from_scores(
      quantiles, Eigen::MatrixXd::Map(scores.data(), static_cast<Eigen::Index>(rows), 3),
      held_out.labels, level, held_out.weights, execution);
}

SPINNEY_INLINE Fit train_interval(const Dataset& data, const IntervalOptions& interval,
                                  const TrainOptions& options, Monitor monitor,
                                  const Execution& execution) {
  const Shards shards = detail::shards_of(data);
  std::optional<Fit> fit;
  shards.together([&] {
    const auto [level, share] = interval;
    const AnyLoss loss = interval_loss(level);
    detail::check_option(share > 0 && share < 1, "held_out", "above 0 and below 1", share);
    shards.require_same(detail::Digest().add(level, share).value, "the interval's options");
    if (detail::contents_of(data).binning->start) {
      detail::fail(ErrorCode::invalid_option,
                   "an interval cannot be trained with start_from, whose trees may have seen the "
                   "rows that would be held out");
    }
    if (const std::size_t labels = data.targets().columns; labels != 1)
      detail::fail(ErrorCode::invalid_data, "an interval is for one label a row, not ", labels);
    const std::size_t rows = detail::contents_of(data).row_data.place.total;
    if (const std::size_t each = detail::contents_of(data).row_data.offset_columns; each > 1)
      detail::refuse_offsets(each * rows, rows);
    const std::string remedy = detail::concat(
        "only ", share, " of the ", rows, " rows are held out, so give more or lower the level");
    detail::check_enough_rows(detail::count_held_out(share, rows), level, remedy);
    const Fold fold = random_holdout(data, share, options.sampling.seed);
    const Dataset held_out = data.subset(fold.held_out, execution);
    detail::check_enough_rows(detail::effective_rows(held_out), level,
                              "their weights are unequal or some are copies, and " + remedy);

    fit =
        train(data.subset(fold.training, execution), loss, options, std::move(monitor), execution);
    const std::vector<double> scores = detail::scores_of(held_out, fit->model.forest(), execution);
    fit->model = detail::with_interval(
        fit->model.forest(), {scores.data(), held_out.rows(), 3, held_out.rows()}, held_out, level);
  });
  return std::move(*fit);
}

}  // namespace spinney
