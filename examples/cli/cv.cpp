#include <algorithm>
#include <iostream>
#include <spinney/fit/cross_validation.hpp>

#include "cli/destination.hpp"
#include "cli/job.hpp"
#include "cli/progress_bar.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

/// Takes the job's dataset, which ends its notes.
std::pair<spinney::Dataset, std::vector<spinney::Fold>> divide(Job& job,
                                                               const CvArguments& arguments) {
  const CsvFile& notes = job.notes();
  std::vector<double> ids;
  std::vector<double> given;
  if (!arguments.fold_group.empty()) ids = read_groups(notes.column(arguments.fold_group));
  if (!arguments.fold_column.empty()) given = read_numbers(notes.column(arguments.fold_column));
  const spinney::Dataset data = job.take_dataset();
  const std::uint64_t seed = arguments.options.sampling.seed;
  if (!given.empty()) return {data, given_folds(data, given)};
  if (!ids.empty()) return {data, group_folds(data, ids, arguments.folds, seed)};
  if (arguments.stratify) return {data, stratified_folds(data, arguments.folds, seed)};
  if (arguments.no_stratify) return {data, random_folds(data, arguments.folds, seed)};
  return {data, folds_for(data, job.task().loss, arguments.folds, seed)};
}

void refit_and_save(const Job& job, const spinney::Dataset& data,
                    const spinney::CrossValidation& result, const std::string& path) {
  ProgressBar bar;
  const auto show = [&bar](const spinney::Progress& progress) {
    bar.show(progress.rounds_done, progress.rounds_wanted);
    return true;
  };
  const spinney::Fit fit =
      refit(data, job.task().loss, job.options(), result, {.keep_going = show}, job.execution());
  bar.close();
  warn(fit.warnings);
  job.save(fit.model, path);
  std::cerr << "Saved " << path << ", trained on all rows for "
            << counted(result.best_rounds, "round") << ".\n";
}

}  // namespace

void cross_validate(const CvArguments& arguments) {
  if (arguments.loss.interval) {
    throw Refusal(
        "--interval is for train; cv can measure the quantiles before calibration, as with "
        "--quantile 0.05,0.5,0.95 --metric pinball,coverage,width");
  }
  if (!arguments.out.empty()) check_destination(arguments.out, {arguments.file});
  check_beside_out("--out-of-fold", arguments.out_of_fold, arguments.out,
                   {arguments.file, arguments.start_from});
  Job job(arguments, {arguments.fold_group, arguments.fold_column});
  const auto [data, folds] = divide(job, arguments);
  ProgressBar bar;
  long done = 0;
  const long wanted = std::ssize(folds) * job.options().rounds;
  const spinney::CrossValidation result = spinney::cross_validate(
      data, job.task().loss, job.options(), folds,
      {job.task().metrics, [&](int, int) { bar.show(++done, wanted); }}, job.execution());
  bar.close();
  warn(result.warnings);
  if (!arguments.out.empty()) refit_and_save(job, data, result, arguments.out);
  if (!arguments.out_of_fold.empty()) {
    save_predictions(arguments.out_of_fold, result.folds[0].model,
                     out_of_fold(data, folds, result, job.execution()));
  }

  // The figures are those of the rounds that were saved.
  const bool takes_best = job.options().early_stopping.patience > 0 || !arguments.out.empty() ||
                          !arguments.out_of_fold.empty();
  const int rounds = takes_best ? result.best_rounds : job.options().rounds;
  Summary summary(arguments.json);
  job.describe(data.rows(), data.targets().groups(), summary);
  summary.add("folds", folds.size());
  summary.add("rounds", rounds);
  summary.add("best rounds", result.best_rounds);
  for (std::size_t m = 0; m < result.history.size(); ++m) {
    const spinney::CvCurve& curve = result.history[m];
    for (std::size_t f = 0; f < folds.size(); ++f) {
      const bool has_value = std::ranges::count(curve.left_out, static_cast<int>(f)) == 0;
      summary.add("fold " + std::to_string(f) + ' ' + curve.name,
                  has_value ? result.folds[f].history[m].values[rounds - 1] : Summary::Value{});
    }
    if (!curve.left_out.empty())
      summary.add("folds left out of " + curve.name, curve.left_out.size());
    summary.add("mean " + curve.name, curve.mean[rounds - 1]);
    summary.add("deviation of " + curve.name, curve.deviation[rounds - 1]);
  }
  summary.finish();
}

}  // namespace cli
