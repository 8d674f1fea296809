#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/boost/options.hpp"
#include "spinney/data/contents.hpp"
#include "spinney/data/dataset.hpp"
#include "spinney/loss/any_loss.hpp"

namespace spinney::detail {

/// What training makes least: a loss on a dataset's labels, under its weights and the classes'.
class Objective {
 public:
  Objective(const AnyLoss& loss, Dataset data, const ClassOptions& classes)
      : loss_(erased(loss)), data_(std::move(data)) {
    check_rows(data_, "training");
    const std::size_t labels = data_.schema().class_labels.size();
    if (labels != 0 && count_classes() != 0 && labels != count_classes()) {
      fail(ErrorCode::invalid_option, "option class_labels has ", labels,
           " labels, but the loss has ", count_classes(), " classes");
    }
    if (classes.balanced || !classes.weights.empty()) weigh_classes(classes);
  }

  [[nodiscard]] const ErasedLoss& loss() const { return loss_; }
  [[nodiscard]] std::size_t outputs() const { return static_cast<std::size_t>(loss_.outputs); }

  [[nodiscard]] Targets targets() const {
    Targets targets = data_.targets();
    if (!weights_.empty()) targets.weights = weights_;
    return targets;
  }

  /// Offsets are the caller's own start.
  [[nodiscard]] std::vector<double> start_scores() const {
    if (contents_of(data_).row_data.offset_columns > 0) return std::vector<double>(outputs());
    std::vector<double> starts = loss_.start_scores(targets());
    shards_of(data_).require_same(Digest().add(starts).value,
                                  "the loss's start scores, which must use the targets' summaries");
    if (starts.size() != outputs()) {
      fail(ErrorCode::invalid_option, "the loss gives ", starts.size(), " start scores for ",
           outputs(), " outputs");
    }
    if (!std::all_of(starts.begin(), starts.end(), math::is_finite)) {
      fail(ErrorCode::not_finite,
           "the start score is not finite: the labels or weights are too large");
    }
    return starts;
  }

  /// `which` names the dataset in the error.
  void check_rows(const Dataset& data, std::string_view which) const {
    const auto refuse = [which](const auto&... why) {
      fail(ErrorCode::invalid_data, which, why...);
    };
    const Targets given = data.targets();
    if (given.columns != static_cast<std::size_t>(loss_.targets)) {
      refuse(" rows have ", given.columns, " labels each, but the loss takes ", loss_.targets,
             "; MultiTarget takes a matrix of rows x targets");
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
  }

 private:
  [[nodiscard]] std::size_t count_classes() const { return classes_of(loss_.link, outputs()); }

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
};

}  // namespace spinney::detail
