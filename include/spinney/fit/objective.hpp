#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/core/round/training_loss.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/policy/class_weights.hpp"

namespace spinney::detail {

/// Throws unless the loss can take the rows. `which` names them in the error.
[[gnu::cold]] inline void check_rows(const ErasedLoss& loss, const Dataset& data,
                                     bool weighs_classes, std::string_view which) {
  const auto refuse = [which](const auto&... why) { fail(ErrorCode::invalid_data, which, why...); };
  const Targets given = data.targets();
  if (given.columns != static_cast<std::size_t>(loss.targets)) {
    refuse(" rows have ", given.columns, " labels each, but the loss takes ", loss.targets,
           loss.takes_span() ? "; give it a matrix with a column for each"
                             : "; MultiTarget takes a matrix of rows x targets");
  }
  if (loss.is_for_groups() && given.groups() == 0 && data.rows() > 0)
    refuse(" rows need group_sizes for ranking");
  const std::size_t offsets = contents_of(data).row_data.offset_columns;
  if (offsets > 1 && offsets != to_size(loss.outputs)) {
    refuse(" rows have ", offsets, " offsets each, but the loss has ", loss.outputs, " outputs");
  }
  if (loss.check_columns) loss.check_columns(given);
  if (const std::size_t i = loss.count_accepted(given.labels); i < given.labels.size()) {
    refuse(" row ", data.input_row(i % data.rows()), ": the label must be ", loss.label_rule,
           ", not ", given.labels[i]);
  }
  std::vector<double> labels(given.columns);
  for (std::size_t row = 0; loss.takes_span() && row < given.rows(); ++row) {
    given.read_row(row, labels);
    if (loss.accepts_span(labels)) continue;
    refuse(" row ", data.input_row(row), ": the label must be ", loss.label_rule, ", not ",
           describe_labels(labels));
  }
  const auto classes = static_cast<int>(classes_of(loss.link, to_size(loss.outputs)));
  if (weighs_classes && classes == 0)
    fail(ErrorCode::invalid_option, "option classes needs a loss with classes");
  for (std::size_t row = 0; weighs_classes && row < given.rows(); ++row) {
    if (is_class(given.labels[row], classes)) continue;
    refuse(" row ", data.input_row(row), ": option classes needs a label that is a class, not ",
           given.labels[row]);
  }
}

/// A loss on a dataset that has been checked against it.
class Objective : public TrainingLoss {
 public:
  [[gnu::cold]] Objective(const AnyLoss& loss, Dataset data, const ClassOptions& classes)
      : TrainingLoss(erased(loss), contents_of(data), checked_weights(erased(loss), data, classes)),
        dataset_(std::move(data)) {}

  [[nodiscard]] const Dataset& data() const { return dataset_; }

 private:
  static std::vector<double> checked_weights(const ErasedLoss& loss, const Dataset& data,
                                             const ClassOptions& options) {
    check_rows(loss, data, detail::weighs_classes(options), "training");
    const std::size_t classes = classes_of(loss.link, to_size(loss.outputs));
    const std::size_t labels = data.schema().class_labels.size();
    if (labels != 0 && classes != 0 && labels != classes) {
      fail(ErrorCode::invalid_option, "option class_labels has ", labels,
           " labels, but the loss has ", classes, " classes");
    }
    if (!detail::weighs_classes(options)) return {};
    return class_weights(options, classes, data.targets());
  }

  Dataset dataset_;
};

}  // namespace spinney::detail
