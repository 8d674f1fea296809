#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/loss/any_loss.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

inline double mean_deviation(const Targets& targets) {
  return targets.mean([mean = targets.mean_label()](double x) { return std::abs(x - mean); });
}

/// What training makes least: a loss on a dataset's labels, under its weights and the classes'.
class Objective {
 public:
  [[gnu::cold]] Objective(const AnyLoss& loss, Dataset data, const ClassOptions& classes)
      : loss_(erased(loss)), data_(std::move(data)) {
    check_rows(data_, "training");
    const std::size_t labels = data_.schema().class_labels.size();
    if (labels != 0 && count_classes() != 0 && labels != count_classes()) {
      fail(ErrorCode::invalid_option, "option class_labels has ", labels,
           " labels, but the loss has ", count_classes(), " classes");
    }
    if (classes.balanced || !classes.weights.empty()) weigh_classes(classes);
    if (loss_.on_rows) {
      shards_of(data_).refuse_several(
          concat("the loss ", loss_.name, ", which needs all rows at once,"));
      derive_all_ = loss_.on_rows(targets());
    }
    if (!loss_.refits_leaves()) return;
    for (std::size_t k = 0; k < outputs(); ++k) spreads_.push_back(measure_spread(k));
  }

  [[nodiscard]] const ErasedLoss& loss() const { return loss_; }
  [[nodiscard]] std::size_t outputs() const { return static_cast<std::size_t>(loss_.outputs); }

  [[nodiscard]] Targets targets() const {
    Targets targets = data_.targets();
    if (!weights_.empty()) targets.weights = weights_;
    return targets;
  }

  [[nodiscard]] const Dataset& data() const { return data_; }

  /// For a `WholeLoss`.
  void derive_all(std::span<const double> scores, std::span<Derivatives> out) const {
    derive_all_(scores, out);
  }

  /// Those of one output, in the place of labels; the rows must have some.
  [[nodiscard]] Targets offsets(std::size_t output) const {
    Targets all = targets();
    all.labels = contents_of(data_).row_data.offsets;
    all.columns = contents_of(data_).row_data.offset_columns;
    return all.column(output % all.columns);
  }
  [[nodiscard]] bool has_offsets() const { return contents_of(data_).row_data.offset_columns > 0; }

  /// For a loss whose scores are in the labels' units.
  [[nodiscard]] std::vector<double> labels_less_offsets(std::size_t output) const {
    const std::span<const double> labels = loss_.targets_of(output, targets()).labels;
    std::vector<double> rest(labels.begin(), labels.end());
    if (!has_offsets()) return rest;
    std::ranges::transform(rest, offsets(output).labels, rest.begin(), std::minus<>{});
    return rest;
  }

  /// For a loss with a `leaf_quantile`: the mean distance of an output's labels from their mean,
  /// both less the offsets.
  [[nodiscard]] double spread(std::size_t output) const { return spreads_[output]; }

  /// `which` names the dataset in the error.
  void check_rows(const Dataset& data, std::string_view which) const {
    const auto refuse = [which](const auto&... why) {
      fail(ErrorCode::invalid_data, which, why...);
    };
    const Targets given = data.targets();
    if (given.columns != static_cast<std::size_t>(loss_.targets)) {
      refuse(" rows have ", given.columns, " labels each, but the loss takes ", loss_.targets,
             loss_.takes_span() ? "; give it a matrix with a column for each"
                                : "; MultiTarget takes a matrix of rows x targets");
    }
    if (loss_.is_for_groups() && given.groups() == 0 && data.rows() > 0)
      refuse(" rows need group_sizes for ranking");
    const std::size_t offsets = contents_of(data).row_data.offset_columns;
    if (offsets > 1 && offsets != outputs()) {
      refuse(" rows have ", offsets, " offsets each, but the loss has ", outputs(), " outputs");
    }
    if (offsets == 0 && contents_of(data_).row_data.offset_columns > 0) {
      refuse(" rows need offsets, since the training rows have them");
    }
    if (const std::size_t i = loss_.count_accepted(given.labels); i < given.labels.size()) {
      refuse(" row ", data.input_row(i % data.rows()), ": the label must be ", loss_.label_rule,
             ", not ", given.labels[i]);
    }
    std::vector<double> labels(given.columns);
    for (std::size_t row = 0; loss_.takes_span() && row < given.rows(); ++row) {
      given.read_row(row, labels);
      if (loss_.accepts_span(labels)) continue;
      refuse(" row ", data.input_row(row), ": the label must be ", loss_.label_rule, ", not ",
             describe_labels(labels));
    }
  }

 private:
  [[nodiscard]] std::size_t count_classes() const { return classes_of(loss_.link, outputs()); }

  [[nodiscard]] double measure_spread(std::size_t output) const {
    const std::vector<double> labels = labels_less_offsets(output);
    return mean_deviation({labels, targets().weights, {}, 1, shards_of(data_)});
  }

  /// Balancing gives a class with the share s the weight 1 / (s K), for the K classes that occur.
  void weigh_classes(const ClassOptions& options) {
    const std::size_t classes = count_classes();
    if (classes == 0) fail(ErrorCode::invalid_option, "option classes needs a loss with classes");
    std::vector<double> factors = options.weights;
    if (factors.empty()) factors.assign(classes, 1);
    if (factors.size() != classes) {
      fail(ErrorCode::invalid_option, "option classes.weights has ", factors.size(),
           " weights for ", classes, " classes");
    }
    const Targets given = data_.targets();
    for (std::size_t row = 0; row < given.rows(); ++row) {
      if (is_class(given.labels[row], static_cast<int>(classes))) continue;
      fail(ErrorCode::invalid_data, "training row ", data_.input_row(row),
           ": option classes needs a label that is a class, not ", given.labels[row]);
    }
    if (options.balanced) {
      const std::vector<double> shares = given.class_shares(static_cast<int>(classes));
      const auto present =
          static_cast<double>(std::ranges::count_if(shares, [](double s) { return s > 0; }));
      for (std::size_t k = 0; k < classes; ++k) {
        if (shares[k] > 0) factors[k] = math::quotient(factors[k], shares[k] * present);
      }
    }
    weights_.resize(given.rows());
    for (std::size_t row = 0; row < given.rows(); ++row) {
      weights_[row] = given.weight(row) * factors[static_cast<std::size_t>(given.labels[row])];
    }
  }

  ErasedLoss loss_;
  Dataset data_;
  std::vector<double> weights_;  // empty if they are the dataset's
  std::vector<double> spreads_;
  ErasedLoss::DeriveAll derive_all_;
};

}  // namespace spinney::detail
