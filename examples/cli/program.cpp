// The spinney program: its commands, and how it reports a refusal.

#include "cli/program.hpp"

#include <CLI/CLI.hpp>
#include <exception>
#include <filesystem>
#include <iostream>
#include <new>
#include <spinney/base/parallel/shards.hpp>

#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "cli/warnings.hpp"

namespace {

const std::string any_model = "A spinney, LightGBM, XGBoost or CatBoost model";

void add_train(CLI::App& app, cli::TrainArguments& a) {
  CLI::App& command = *app.add_subcommand("train", "Train a model");
  add_train_flags(command, a);
  command.footer(
      "Example: spinney train sales.csv --label price --test new.csv --out sales.spinney");
  command.callback([&a, &command] {
    settle_train_flags(command, a);
    a.tests =
        cli::split_lists(a.tests, [](const auto& path) { return std::filesystem::exists(path); });
    spinney::Shards(a.reading.cluster.get()).together([&a] { cli::train(a); });
  });
}

void add_cv(CLI::App& app, cli::CvArguments& a) {
  CLI::App& command = *app.add_subcommand("cv", "Measure settings by cross-validation");
  const cli::FlagGroup group{command, "Folds"};
  CLI::Option* count = group.value("--folds", a.folds, "N", "How many");
  CLI::Option* stratify =
      group.flag("--stratify", a.stratify, "Spread the labels evenly; the default for classes");
  group.flag("--no-stratify", a.no_stratify, "Divide the rows at random")->excludes(stratify);
  CLI::Option* by_group =
      group.value("--fold-group", a.fold_group, "COLUMN", "Rows with one value stay in one fold")
          ->excludes(stratify);
  group.value("--fold-column", a.fold_column, "COLUMN", "Each row's fold; -1 is never held out")
      ->excludes(count, stratify, by_group);
  const cli::FlagGroup results{command, "Options"};
  results.value("--out", a.out, "MODEL", "Train on all rows for the best rounds, and save that");
  results.value("--out-of-fold", a.out_of_fold, "FILE",
                "Save each row's prediction from the fold that held it out, as CSV");
  add_learning_flags(command, a);
  command.footer("Example: spinney cv sales.csv --label price --rounds 2000 --patience 50");
  command.callback([&a] { cli::cross_validate(a); });
}

CLI::App& add_scoring(CLI::App& app, const char* name, const char* meaning,
                      cli::ScoreArguments& a) {
  CLI::App& command = *app.add_subcommand(name, meaning);
  command.add_option("MODEL", a.model, any_model)->required();
  command
      .add_option("FILE", a.file,
                  "CSV, TSV or LibSVM, with the model's features; - for standard input")
      ->required();
  const cli::FlagGroup group{command, "Options"};
  group.value("--rounds", a.rounds, "N", "Use only the first rounds");
  group.list("--ignore", a.ignore, "COLUMN", "For a model with no feature names: leave it out");
  add_offset_flags(group, a.rows);
  add_model_flags(command, a.model_options);
  add_reading_flags(command, a.reading, a.threads);
  return command;
}

void add_printing_flags(CLI::App& command, cli::ScoreArguments& a) {
  const cli::FlagGroup group{command, "Options"};
  group.list("--keep", a.keep, "COLUMN", "Copy a column, such as an ID, to the output");
  group.flag("--json", a.json, "Print a JSON array, with an object for each row");
}

void add_predict(CLI::App& app, cli::PredictArguments& a) {
  CLI::App& command = add_scoring(app, "predict", "Print a model's predictions as CSV", a);
  command.add_flag("--raw", a.raw, "Scores before the link, not probabilities");
  add_printing_flags(command, a);
  command.callback([&a] { cli::predict(a); });
}

void add_shap(CLI::App& app, cli::ScoreArguments& a) {
  CLI::App& command = add_scoring(app, "shap", "Print each row's SHAP values as CSV", a);
  add_printing_flags(command, a);
  command.callback([&a] { cli::shap(a); });
}

void add_label_flags(CLI::App& command, cli::LabelledArguments& a) {
  command.add_option("--label", a.label, "The column of labels, if the model does not name it");
  command.add_option("--event", a.event, "For survival, the column of events, likewise");
  add_weight_flags({command, "Options"}, a.rows);
}

void add_report(CLI::App& app, cli::ReportArguments& a) {
  CLI::App& command = add_scoring(app, "report", "Explain a model in one HTML page", a);
  command.add_option("--out", a.out, "Where to save the page")->required();
  add_label_flags(command, a);
  command.add_option("--metric", a.metric,
                     "To judge it by, as in train; by default the loss's own");
  command.add_option("--train", a.train, "The training file, for a second learning curve");
  command.add_option("--train-reading", a.train_reading, "Reading flags for that file");
  command.add_option("--l2", a.l2, "The L2 penalty in training, if the model does not state it");
  command.callback([&a] { cli::report(a); });
}

void add_refit(CLI::App& app, cli::RefitArguments& a) {
  CLI::App& command =
      add_scoring(app, "refit", "Keep a model's splits, and solve its leaves on new rows", a);
  command.add_option("--out", a.out, "Where to save the new model")->required();
  add_label_flags(command, a);
  command.add_option("--learning-rate", a.learning_rate,
                     "By default the model's own; if it has none, a fifth of the rows choose");
  command.add_option("--l2", a.l2, "The L2 penalty on leaf values; by default the model's own");
  command.callback([&a] { cli::refit(a); });
}

void add_convert(CLI::App& app, cli::ConvertArguments& a) {
  CLI::App& command = *app.add_subcommand("convert", "Save a model in another format");
  command.add_option("MODEL", a.model, any_model)->required();
  command.add_option("--to", a.to, "The format")
      ->required()
      ->check(CLI::IsMember({"c", "lightgbm", "onnx", "spinney"}));
  command.add_option("--out", a.out, "Where to save it")->required();
  command.add_option("--rounds", a.rounds, "Keep only the first rounds");
  command
      .add_option("--prefix", a.prefix,
                  "With --to c, what the file's names begin with; spinney by default")
      ->type_name("NAME");
  add_model_flags(command, a.model_options);
  command.callback([&a] { cli::convert(a); });
}

int run(int argc, char** argv, const std::shared_ptr<spinney::Cluster>& cluster) {
  CLI::App app("Gradient-boosted trees on CSV and LibSVM files",
               cluster ? "spinney_mpi" : "spinney");
  app.option_defaults()->always_capture_default();
  app.get_formatter()->column_width(34);
  app.require_subcommand(1);
  app.set_version_flag("--version", "spinney " SPINNEY_VERSION);
  cli::TrainArguments train;
  cli::CvArguments cv;
  cli::PredictArguments predict;
  cli::ScoreArguments shap;
  cli::ReportArguments report;
  cli::RefitArguments refit;
  cli::ConvertArguments convert;
  add_train(app, train);
  train.reading.cluster = cluster;
  if (!cluster) {
    add_cv(app, cv);
    add_predict(app, predict);
    add_shap(app, shap);
    add_report(app, report);
    add_refit(app, refit);
    add_convert(app, convert);
  }
  CLI11_PARSE(app, argc, argv);
  cli::flush_output();
  return cli::noted_signal() == 0 ? 0 : 128 + cli::noted_signal();
}

}  // namespace

int cli::run_program(int argc, char** argv, const std::shared_ptr<spinney::Cluster>& cluster) {
  survive_closed_pipes();
  try {
    return run(argc, argv, cluster);
  } catch (const std::bad_alloc&) {
    std::cerr << "spinney: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "spinney: " << with_flags(error.what()) << '\n';
  }
  return 1;
}
