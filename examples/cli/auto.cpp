// train --auto

#include <algorithm>
#include <cmath>
#include <iostream>
#include <spinney/fit/auto/auto_train.hpp>
#include <spinney/table/column_values.hpp>

#include "cli/job.hpp"
#include "cli/progress_bar.hpp"
#include "cli/signals.hpp"
#include "cli/test_files.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

spinney::AutoOptions auto_options(const Job& job, const AutoArguments& flags) {
  spinney::AutoOptions options{.effort = flags.effort,
                               .constraints = job.options().constraints,
                               .classes = job.options().classes,
                               .derived_columns = !flags.no_derived_columns,
                               .interval = job.arguments().loss.interval.value_or(0),
                               .seed = job.options().sampling.seed};
  if (!flags.fold_group.empty()) options.groups = read_groups(job.notes().column(flags.fold_group));
  if (!flags.fold_time.empty()) options.times = read_times(job.notes().column(flags.fold_time));
  return options;
}

/// A signal may come while columns are derived, and the constant must not replace a saved model.
bool has_trained(const spinney::AutoFit& fit) { return fit.members[0].rounds > 0; }

/// A signal ends the training, and what there is by then is blended and saved.
spinney::AutoFit blend_and_save(const Job& job, const RawTable& table, spinney::AutoOptions options,
                                const std::string& path) {
  const SignalWatch watch;
  ProgressBar bar;
  options.keep_going = [&bar](double share_done) {
    bar.show(std::lround(std::floor(100 * share_done)), 100);
    return noted_signal() == 0;
  };
  spinney::AutoFit fit = auto_train(table.view(), table.answers.labels, job.task().loss,
                                    job.options_for(table.answers), options, job.execution());
  if (fit.stop != spinney::Stop::cancelled) bar.show(100, 100);
  bar.close();
  warn(fit.warnings);
  job.tell_time(bar.seconds());
  if (has_trained(fit)) fit.model = job.save(fit.model, path);
  return fit;
}

void add_blend(const spinney::AutoFit& fit, Summary& summary) {
  summary.add("folds", fit.folds);
  for (const spinney::AutoMember& member : fit.members) {
    const std::string title = "member " + member.name;
    summary.add(title + " weight", member.weight);
    summary.add(title + " rounds", member.rounds);
    if (member.stop == spinney::Stop::finished)
      summary.add(title + " cut off at round", member.rounds);
    summary.add(title + ' ' + fit.metric, member.loss);
  }
  summary.add("out-of-fold " + fit.metric, fit.loss);
  summary.add("rounds", fit.model.rounds());
  summary.add("trees", fit.model.trees().size());
  summary.add("derived columns", fit.model.forest().derived.size());
}

}  // namespace

void train_automatically(const TrainArguments& arguments) {
  const AutoArguments& flags = arguments.automatic;
  Job job(arguments, {flags.fold_group, flags.fold_time});
  if (job.training()->file.has_groups())
    throw Refusal("--auto does not rank, and the rows of " + arguments.file + " come in groups");
  const auto for_totals = job.has_log_link() ? job.training() : nullptr;
  spinney::AutoOptions options = auto_options(job, flags);
  const RawTable table = job.take_table();
  // Some of the notes are known only once the table has been read.
  options.max_bytes = room_beside(origin_of(job.noted_in({})), flags.max_bytes);
  const std::vector<LabelledFile> tests = open_tests(job, arguments);
  for (const LabelledFile& test : tests) job.check_features(test.file);

  const spinney::AutoFit fit = blend_and_save(job, table, std::move(options), arguments.out);
  if (!has_trained(fit)) {
    std::cerr << "Interrupted before the first round, so nothing was saved.\n";
    return;
  }
  const bool cancelled = fit.stop == spinney::Stop::cancelled;
  std::cerr << (cancelled ? "Interrupted. Saved a blend of the rounds so far in " : "Saved ")
            << arguments.out << ".\n";
  if (!flags.out_of_fold.empty()) save_predictions(flags.out_of_fold, fit.model, fit.out_of_fold());
  if (cancelled) return;
  Summary summary(arguments.json);
  job.describe(table.view().rows() - std::ranges::count(table.answers.weights, 0.0), 0, summary);
  add_blend(fit, summary);
  add_scores(job, fit.model, for_totals.get(), tests, summary);
  summary.finish();
}

}  // namespace cli
