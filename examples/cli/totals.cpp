#include "cli/totals.hpp"

#include <algorithm>
#include <cmath>
#include <spinney/table/targets.hpp>
#include <vector>

#include "cli/warnings.hpp"

namespace cli {
namespace {

/// The weighted mean of a value for each row, over all ranks.
double mean_of(const Eigen::ArrayXd& values, const Answers& answers, const Shards& shards) {
  const std::span<const double> each(values.data(), values.size());
  return spinney::Targets{.labels = each, .weights = answers.weights, .shards = shards}
      .mean_label();
}

}  // namespace

double predicted_over_actual(const Eigen::MatrixXd& predictions, const Answers& answers,
                             const Shards& shards) {
  const double predicted = mean_of(predictions.rowwise().sum(), answers, shards);
  return predicted / mean_of(answers.labels.rowwise().sum(), answers, shards);
}

void check_offsets_are_logarithms(const Answers& answers, const Shards& shards) {
  if (answers.offsets.cols() != 1) return;
  const Eigen::ArrayXd offsets = answers.offsets;
  std::vector<double> ends;
  if (offsets.size() > 0) ends = {offsets.minCoeff(), offsets.maxCoeff()};
  const auto [least, most] = std::ranges::minmax(shards.join(std::move(ends)));
  if (least <= 0 || least == most) return;

  // The Poisson likelihood of one rate for all rows, but for terms that no exposure changes.
  const Eigen::ArrayXd labels = answers.labels.rowwise().sum();
  const double mean_label = mean_of(labels, answers, shards);
  const auto likelihood = [&](const Eigen::ArrayXd& logs) {
    const double mean_exposure = mean_of(logs.exp(), answers, shards);
    return mean_of(labels * logs, answers, shards) - mean_label * std::log(mean_exposure);
  };
  const bool are_shares = most <= 1;
  const double as_logarithms = likelihood(offsets - most);
  if (!are_shares && likelihood(offsets.log()) <= as_logarithms) return;
  warn({spinney::WarningCode::suspect_offsets,
        "the offsets look like exposures, but this loss needs their logarithms; if they are, use "
        "--exposure in the place of --offset"});
}

}  // namespace cli
