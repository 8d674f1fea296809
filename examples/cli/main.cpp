// The spinney program: its flags, and how it reports a refusal.

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <new>

#include "cli/commands.hpp"

namespace {

const std::string any_model = "A spinney, LightGBM or XGBoost model";

void add_columns(CLI::App& command, const std::string& flag, std::vector<std::string>& names,
                 const std::string& meaning) {
  command.add_option(flag, names, meaning + "; repeatable")
      ->allow_extra_args(false)
      ->default_str("");
}

void add_reading_flags(CLI::App& command, cli::CsvOptions& csv, int& threads) {
  command.add_option("--threads", threads, "0 for all cores");
  command
      .add_option("--delimiter", csv.delimiter, "By default, the header's comma, semicolon or tab")
      ->default_str("");
  command.add_option("--skip-lines", csv.skip_lines, "Lines above the header")
      ->check(CLI::NonNegativeNumber);
  command.add_flag("--decimal-comma", csv.decimal_comma, "Numbers are written as 1,5");
}

void add_train(CLI::App& app, cli::TrainArguments& a) {
  CLI::App& command = *app.add_subcommand("train", "Train a model on a CSV file");
  command.add_option("FILE", a.file, "CSV with a header, plain or gzipped")->required();
  command.add_option("--label", a.label, "The column to predict")->required();
  command.add_option("--out", a.out, "Where to save the model")->required();
  command.add_option("--test", a.test, "A CSV file to score");
  command.add_option("--loss", a.loss, "By default, chosen from the labels")
      ->check(CLI::IsMember({"binary", "softmax", "l2"}));
  command.add_option("--rounds", a.options.rounds, "Each adds a tree for each output");
  command.add_option("--leaves", a.options.tree.max_leaves, "The most leaves in a tree");
  command.add_option("--learning-rate", a.options.learning_rate, "Scales each tree");
  command.add_option("--l2", a.options.tree.l2, "The L2 penalty on leaf values");
  command.add_option("--min-rows", a.options.tree.min_rows, "The fewest rows in a leaf");
  command.add_option("--bins", a.max_bins, "The most bins for a feature");
  command.add_option("--sample", a.options.sampling.rate, "The share of rows drawn for each tree");
  command.add_option("--seed", a.options.sampling.seed, "For --sample");
  command.add_option("--patience", a.options.early_stopping.patience,
                     "Stop after this many rounds without a better test loss");
  command.add_option("--weight", a.weight, "The column of row weights");
  add_columns(command, "--categorical", a.categorical, "A column to read as categories");
  add_columns(command, "--ignore", a.ignore, "A column to leave out");
  add_reading_flags(command, a.csv, a.threads);
  command.callback([&a] { cli::train(a); });
}

CLI::App& add_scoring(CLI::App& app, const char* name, const char* meaning,
                      cli::ScoreArguments& a) {
  CLI::App& command = *app.add_subcommand(name, meaning);
  command.add_option("MODEL", a.model, any_model)->required();
  command.add_option("FILE", a.file, "CSV with the model's features among its columns")->required();
  command.add_option("--rounds", a.rounds, "Use only the first rounds");
  add_columns(command, "--ignore", a.ignore,
              "For a model with no feature names: a column to leave out");
  add_reading_flags(command, a.csv, a.threads);
  return command;
}

void add_predict(CLI::App& app, cli::ScoreArguments& a) {
  CLI::App& command = add_scoring(app, "predict", "Print a model's predictions as CSV", a);
  command.add_flag("--raw", a.raw, "Scores before the link, not probabilities");
  command.callback([&a] { cli::predict(a); });
}

void add_shap(CLI::App& app, cli::ScoreArguments& a) {
  add_scoring(app, "shap", "Print each row's SHAP values as CSV", a).callback([&a] {
    cli::shap(a);
  });
}

void add_report(CLI::App& app, cli::ReportArguments& a) {
  CLI::App& command = add_scoring(app, "report", "Explain a model in one HTML page", a);
  command.add_option("--out", a.out, "Where to save the page")->required();
  command.add_option("--label", a.label, "The column of labels, if the model does not name it");
  command.add_option("--weight", a.weight, "The column of row weights");
  command.add_option("--train", a.train, "The training file, for a second learning curve");
  command.add_option("--l2", a.l2, "The L2 penalty in training, if the model does not state it");
  command.callback([&a] { cli::report(a); });
}

void add_convert(CLI::App& app, cli::ConvertArguments& a) {
  CLI::App& command = *app.add_subcommand("convert", "Save a model in another format");
  command.add_option("MODEL", a.model, any_model)->required();
  command.add_option("--to", a.to, "The format")
      ->required()
      ->check(CLI::IsMember({"lightgbm", "spinney"}));
  command.add_option("--out", a.out, "Where to save it")->required();
  command.add_option("--rounds", a.rounds, "Keep only the first rounds");
  command.callback([&a] { cli::convert(a); });
}

int run(int argc, char** argv) {
  CLI::App app("Gradient-boosted trees on CSV files", "spinney");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  cli::TrainArguments train;
  cli::ScoreArguments score;
  cli::ReportArguments report;
  cli::ConvertArguments convert;
  add_train(app, train);
  add_predict(app, score);
  add_shap(app, score);
  add_report(app, report);
  add_convert(app, convert);
  CLI11_PARSE(app, argc, argv);
  if (!std::cout.flush()) throw cli::Refusal("cannot write to standard output");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "spinney: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "spinney: " << error.what() << '\n';
  }
  return 1;
}
