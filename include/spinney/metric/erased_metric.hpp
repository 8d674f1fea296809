#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/metric/means.hpp"
#include "spinney/metric/member_checks.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail {

/// A loss or a metric that may leave its scale to training, as those of AFT do.
template <class T>
concept ScaleCanBeFitted = requires(const T own, const NamedLoss& trained) {
  { own.has_scale() } -> std::same_as<bool>;
  { own.fitted_to(trained) } -> std::same_as<T>;
};

/// A metric without its type.
class ErasedMetric {
 public:
  template <AnyFormOfMetric M>
  [[gnu::cold]] explicit ErasedMetric(const M& metric)
      : name_(metric.name),
        higher_is_better_(metric.higher_is_better),
        needs_groups_(GroupMetric<M>),
        spans_ranks_(MeanOverRows<M> || GroupMetric<M>) {
    check_optional_metric_members<M>();
    of_target_ = [metric](const Predictions& p, const Targets& targets,
                          [[maybe_unused]] Workers& workers) -> double {
      if constexpr (MeanOverRows<M>) {
        return mean_over_rows(metric, p, targets, workers);
      } else if constexpr (GroupMetric<M>) {
        return mean_over_groups(metric, p, targets, workers);
      } else {
        return metric.of_all(p, targets);
      }
    };
    if constexpr (MeanOverRows<M>) finish_ = [metric](double mean) { return metric.finish(mean); };
    if constexpr (requires { metric.reads_raw_scores; })
      reads_raw_scores_ = metric.reads_raw_scores;
    if constexpr (requires { metric.spans_ranks; }) spans_ranks_ = metric.spans_ranks;
    if constexpr (!RowMetric<M> && requires { std::size_t(metric.targets()); }) {
      span_ = to_size(metric.targets());
      if constexpr (requires { metric.accepts(Labels{}, 1); }) {
        accepts_ = [metric](Labels labels, int outputs) { return metric.accepts(labels, outputs); };
      }
    } else if constexpr (requires { metric.accepts(0.0, 1); }) {
      accepts_ = [metric](Labels one, int outputs) { return metric.accepts(one[0], outputs); };
    }
    if constexpr (ScaleCanBeFitted<M>) {
      fitted_to = [metric](const NamedLoss& loss) { return ErasedMetric(metric.fitted_to(loss)); };
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool higher_is_better() const { return higher_is_better_; }
  [[nodiscard]] bool is_mean_over_rows() const { return static_cast<bool>(finish_); }
  [[nodiscard]] bool needs_groups() const { return needs_groups_; }
  [[nodiscard]] bool reads_raw_scores() const { return reads_raw_scores_; }

  /// Throws unless the metric is defined for these targets. `input_row` numbers a row for that.
  template <class InputRow = std::identity>
  void check(const Targets& targets, std::size_t outputs, const InputRow& input_row = {}) const {
    constexpr auto code = ErrorCode::invalid_data;
    if (!spans_ranks_)
      targets.shards.refuse_several(
          concat("the metric ", name_, ", which needs all rows at once,"));
    if (needs_groups_ && targets.groups() == 0 && targets.rows() > 0)
      fail(code, name_, " needs group sizes");
    if (span_ > 0 && targets.columns != span_)
      fail(code, name_, " takes ", span_, " labels a row, not ", targets.columns);
    if (span_ == 0 && targets.columns > 1 && targets.columns != outputs) {
      fail(code, "a row has ", targets.columns, " labels but ", outputs, " predictions, so ", name_,
           " is not defined");
    }
    const auto each = static_cast<int>(outputs / parts_of(targets));
    std::vector<double> own(span_);
    for (std::size_t i = 0; i < targets.rows() * parts_of(targets); ++i) {
      if (span_ > 0) targets.read_row(i, own);
      const Labels labels = span_ > 0 ? Labels(own) : targets.labels.subspan(i, 1);
      if (math::is_finite(labels[0]) && (!accepts_ || accepts_(labels, each))) continue;
      const bool is_mean = is_mean_over_rows() || needs_groups_;
      if (is_mean && targets.weight(i % targets.rows()) == 0) continue;  // it never sees the row
      fail(code, "row ", input_row(i % targets.rows()), ": ", name_, " is not defined for label ",
           span_ > 0 ? describe_labels(labels) : concat(labels[0]), " with ", each,
           each == 1 ? " output" : " outputs");
    }
  }

  /// Empty unless the checked targets leave it with no value, as a single class leaves AUC. It is
  /// tried on made-up predictions that are all different, and could be probabilities or means.
  [[nodiscard, gnu::cold]] std::string why_no_value(const Targets& targets,
                                                    std::size_t outputs) const {
    if (is_mean_over_rows()) return "";
    std::vector<double> ramp(targets.rows() * outputs);
    for (std::size_t i = 0; i < ramp.size(); ++i)
      ramp[i] = static_cast<double>(i + 1) / static_cast<double>(ramp.size() + 1);
    try {
      targets.shards.together([&] {
        Workers workers({.threads = 1});
        const double value =
            (*this)({ramp.data(), targets.rows(), outputs, targets.rows()}, targets, workers);
        if (!math::is_finite(value))
          fail(ErrorCode::invalid_data, "it is not finite for those labels");
      });
      return "";
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_data) throw;
      return error.what();
    }
  }

  /// The targets must have passed `check`.
  double operator()(const Predictions& p, const Targets& targets, Workers& workers) const {
    double total = 0;
    const std::size_t parts = parts_of(targets);
    for (std::size_t k = 0; k < parts; ++k) {
      total = math::sum(total, parts == 1 ? of_target_(p, targets, workers)
                                          : of_target_(p.column(k), targets.column(k), workers));
    }
    const double mean = math::quotient(total, static_cast<double>(parts));
    return finish_ ? finish_(mean) : mean;
  }

  /// Only a metric with a scale has this.
  Closure<ErasedMetric(const NamedLoss&)> fitted_to;

 private:
  using Labels = std::span<const double>;

  /// Returns how many columns of labels it measures one at a time.
  [[nodiscard]] std::size_t parts_of(const Targets& targets) const {
    return span_ > 0 ? 1 : targets.columns;
  }

  std::string name_;
  bool higher_is_better_;
  bool needs_groups_;
  bool spans_ranks_;
  bool reads_raw_scores_ = false;
  /// The labels of a row that it takes together; 0 if it takes them one at a time.
  std::size_t span_ = 0;
  Closure<double(const Predictions&, const Targets&, Workers&)> of_target_;
  Closure<double(double)> finish_;
  Closure<bool(Labels, int)> accepts_;
};

}  // namespace spinney::detail
