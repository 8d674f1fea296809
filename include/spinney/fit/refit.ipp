#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/booster.hpp"
#include "spinney/fit/folds.hpp"
#include "spinney/fit/refit.hpp"
#include "spinney/fit/refit_leaves.hpp"
#include "spinney/loss/catalogue.hpp"
#include "spinney/loss/multi_target.hpp"
#include "spinney/model/lower.hpp"

namespace spinney {
namespace detail {

inline AnyLoss noted_loss(const Forest& forest) {
  const NamedLoss named = origin_of(forest).loss();
  LossParameters parameters;
  if (named.kind == LossKind::other || !parameters.adopt(named)) {
    fail(ErrorCode::invalid_model, "the model cannot be refitted, since ",
         named.name.empty()
             ? std::string("it names no loss")
             : concat("its loss, ", excerpt(named.name), ", ",
                      named.kind == LossKind::other ? "is not built in"
                                                    : "has a parameter that it does not note"));
  }
  const auto outputs = static_cast<int>(forest.outputs());
  const AnyLoss loss = make_loss(named.kind, parameters, outputs);
  return loss.outputs() == 1 && outputs > 1 ? AnyLoss(MultiTarget(outputs, loss)) : loss;
}

inline void check_can_refit(const Forest& forest, const LabelledRows& rows,
                            const RefitOptions& options, const Execution& execution) {
  constexpr auto code = ErrorCode::invalid_option;
  if (execution.cluster) fail(code, "refit runs on one machine, and takes no cluster");
  if (options.learning_rate) check_positive(*options.learning_rate, "learning_rate");
  if (options.l2)
    check_option(*options.l2 >= 0 && math::is_finite(*options.l2), "l2", "at least 0", *options.l2);
  if (forest.interval) {
    fail(ErrorCode::invalid_model,
         "a calibrated interval would not hold with new leaves, so it cannot be refitted");
  }
  if (origin_of(forest).has_offsets && rows.offsets.span().empty())
    fail(ErrorCode::invalid_data,
         "the model was trained with offsets, so the new rows need theirs");
}

/// The monotone constraints that the model notes, by column.
inline std::vector<Trend> noted_trends(const Forest& forest) {
  std::vector<Trend> trends;
  for (const auto& [key, trend] :
       {std::pair{"increasing", Trend::increasing}, {"decreasing", Trend::decreasing}}) {
    const auto note = forest.attributes.find(key);
    if (note == forest.attributes.end()) continue;
    trends.resize(forest.columns());
    for (const std::string_view word : words_of(note->second)) {
      if (const auto j = parsed<std::size_t>(word); j && *j < trends.size()) trends[*j] = trend;
    }
  }
  return trends;
}

class ModelRefit {
 public:
  /// The references must outlive it.
  ModelRefit(const Model& model, const LabelledRows& rows, const AnyLoss& loss,
             const Execution& execution)
      : forest_(is_plain_sum(model.forest()) ? model.forest() : as_plain_sum(model.forest())),
        rows_(rows),
        loss_(loss),
        execution_(execution),
        workers_(execution),
        objective_(
            loss,
            Dataset(
                rows.X, rows.labels,
                {.weights = rows.weights, .offsets = rows.offsets, .group_sizes = rows.group_sizes},
                execution),
            {}),
        reached_(forest_, rows.X, execution) {
    if (!is_plain_sum(model.forest())) forget_rate();
  }

  Model run(const RefitOptions& options) && {
    Origin origin = origin_of(forest_);
    Start start = start_on(data());
    // The default l2 is below 1 where the new rows' hessians are small. It then caps the model's.
    const double usual = origin_of(start.constant).l2.value_or(1);
    const double noted = origin.l2.value_or(usual);
    LeafSettings settings{
        .learning_rate = options.learning_rate.value_or(origin.learning_rate.value_or(0)),
        .l2 = options.l2.value_or(usual < 1 ? std::min(noted, usual) : noted),
        .min_hessian = math::product(1e-3, usual),
        .trends = noted_trends(forest_)};
    const Forest constant = start.constant;
    if (settings.learning_rate == 0) choose_rate(settings, start);

    Forest forest = forest_;
    solve(forest, settings, start, objective_.targets().weights);
    std::erase_if(forest.attributes, [](const auto& note) {
      return note.first.starts_with("best_") || note.first.starts_with("checkpoint_") ||
             note.first.starts_with("floor_");
    });
    forest.floor = constant.floor;
    for (const auto& note : constant.attributes) {
      if (note.first.starts_with("floor_")) forest.attributes.insert(note);
    }
    origin.own_loss = loss_.name();
    origin.l2 = settings.l2;
    origin.has_offsets = objective_.has_offsets();
    if (options.learning_rate) origin.learning_rate = options.learning_rate;
    set_origin(forest, origin);
    return Model(std::move(forest));
  }

 private:
  /// The best constant for some offsets, and the rows' scores with both.
  struct Start {
    Forest constant;
    Eigen::MatrixXd scores;
  };

  [[nodiscard]] const Dataset& data() const { return objective_.data(); }

  /// The noted rate was that of trees which were averaged or scaled.
  void forget_rate() {
    Origin origin = origin_of(forest_);
    origin.learning_rate.reset();
    set_origin(forest_, origin);
  }

  [[nodiscard]] Start start_on(const Dataset& rows) const {
    Booster booster(rows, loss_, {}, execution_);
    return {booster.forest(), booster.scores()};
  }

  [[nodiscard]] Start start_from_old_leaves() const {
    Eigen::MatrixXd old(rows_.X.rows(), forest_.outputs());
    write_predictions(Model(forest_), rows_.X, {.raw = true, .offsets = rows_.offsets}, execution_,
                      {old.data(), 1, rows_.X.rows()});
    return start_on(data().with_rows(rows_.X, rows_.labels, {rows_.weights, old, rows_.group_sizes},
                                     execution_));
  }

  /// Returns the rows' final scores, with each output's `output_stride` apart.
  std::vector<double> solve(Forest& forest, const LeafSettings& settings, const Start& start,
                            std::span<const double> weights) {
    LeafRefit refit(objective_, weights, {start.scores.data(), to_size(start.scores.size())},
                    settings, workers_);
    refit.run(forest, reached_, start.constant.start_scores, [] { return true; });
    return refit.scores();
  }

  /// The most trees that feed one output in a round. They all step from the same g and h.
  [[nodiscard]] double most_trees_at_once() const {
    std::size_t most = 1;
    for (std::size_t round = 0; round < forest_.rounds(); ++round) {
      std::vector<std::size_t> counts(forest_.outputs());
      const Range trees = forest_.arrangement().trees_of(round);
      for (std::size_t t = trees.begin; t < trees.end; ++t) {
        const Range fed = forest_.arrangement().outputs_of(t);
        for (std::size_t k = fed.begin; k < fed.end; ++k) most = std::max(most, ++counts[k]);
      }
    }
    return static_cast<double>(most);
  }

  /// Sets the rate, and whether the old leaves are kept, by the loss on a fifth of the rows. The
  /// rate is doubled or halved while that helps, from one at which the rounds add up to 10.
  void choose_rate(LeafSettings& settings, Start& start) {
    const double highest = math::quotient(1, most_trees_at_once());
    const double first =
        math::product(highest, std::min(1.0, 10 / static_cast<double>(forest_.rounds() + 1)));
    settings.learning_rate = first;
    Targets held_out = objective_.targets();
    if (held_out.rows() < 20 || (held_out.groups() > 0 && held_out.groups() < 5)) return;

    std::vector<double> training(held_out.rows());
    for (std::size_t row = 0; row < training.size(); ++row) training[row] = held_out.weight(row);
    std::vector<double> measured(held_out.rows());
    for (const Row row : contents_of(data()).row_data.kept.find(random_holdout(data()).held_out))
      std::swap(training[row], measured[row]);
    held_out.weights = measured;

    double least = math::infinity;
    const std::array starts{start, start_from_old_leaves()};
    for (LeafSettings trial = settings; const Start& from : starts) {
      double own_least = math::infinity;
      double own_rate = first;
      const auto improves = [&](double rate) {
        trial.learning_rate = rate;
        Forest forest = forest_;
        const double loss = loss_of(solve(forest, trial, from, training), held_out);
        if (!(loss < own_least)) return false;
        own_least = loss;
        own_rate = rate;
        return true;
      };
      improves(first);
      while (own_rate < highest && improves(std::min(2 * own_rate, highest))) {
      }
      while (own_rate <= first && own_rate > first / 100 && improves(own_rate / 2)) {
      }
      if (own_least < least) {
        least = own_least;
        settings = trial;
        settings.learning_rate = own_rate;
        start = from;
      }
      trial.keeps_values = true;
    }
  }

  /// The loss's own metric, negated if higher is better.
  double loss_of(std::vector<double> scores, const Targets& targets) {
    const Metric& metric = loss_.metric();
    const std::size_t stride = output_stride(targets.rows());
    if (!metric.reads_raw_scores()) {
      apply_link_to_rows(forest_.link, workers_.isa(), scores.data(), stride, forest_.outputs(),
                         targets.rows(), scores.data(), stride);
    }
    const double value = erased(metric)({scores.data(), targets.rows(), forest_.outputs(), stride},
                                        targets, workers_);
    return metric.higher_is_better() ? -value : value;
  }

  Forest forest_;
  const LabelledRows& rows_;
  const AnyLoss& loss_;
  const Execution& execution_;
  Workers workers_;
  Objective objective_;
  ReachedLeaves reached_;
};

}  // namespace detail

SPINNEY_INLINE Model refit(const Model& model, const LabelledRows& rows,
                           const RefitOptions& options, const Execution& execution) {
  detail::check_can_refit(model.forest(), rows, options, execution);
  const AnyLoss loss =
      options.loss ? options.loss->fitted_to(model.origin()) : detail::noted_loss(model.forest());
  if (loss.link() != model.link() || loss.outputs() != model.outputs()) {
    detail::fail(ErrorCode::invalid_option, "the model has the ", name(model.link()), " link and ",
                 model.outputs(), " outputs, but the loss ", loss.name(), " has the ",
                 name(loss.link()), " link and ", loss.outputs());
  }
  return detail::ModelRefit(model, rows, loss, execution).run(options);
}

}  // namespace spinney
