#include "cli/flags.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "cli/cells.hpp"

namespace cli {
namespace {

void add_column_flags(const FlagGroup& group, LearnArguments& a) {
  group.list("--label", a.labels, "COLUMN", "The column to predict; required but for LibSVM");
  group.value("--event", a.event, "COLUMN", "For survival: 1 where the event was seen, else 0");
  add_weight_flags(group, a.rows);
  add_offset_flags(group, a.rows);
  group.list("--categorical", a.categorical, "COLUMN", "Read numbers as categories");
  group.list("--order", a.orders, "COLUMN=A,B,...", "A text column's values, from the lowest");
  group.list("--ignore", a.ignore, "COLUMN", "Leave a column out");
  group.value("--bins", a.max_bins, "N", "The most bins for a feature");
  group.value("--min-rows-per-bin", a.min_rows_per_bin, "N", "The fewest rows in a bin");
}

void add_loss_flags(const FlagGroup& group, LearnArguments& a) {
  LossArguments& loss = a.loss;
  group.value("--loss", loss.name, "NAME",
              "By default, chosen from the labels\n"
              "amounts: l2 l1 quantile huber poisson gamma tweedie\n"
              "classes: binary softmax one-against-all\n"
              "shares from 0 to 1: cross-entropy\nranking: lambdamart\ntimes to an event: aft cox");
  group
      .value("--quantile", loss.parameters.quantiles, "X,...",
             "The quantiles to predict; 0.5 by default")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->default_str("");
  group
      .value("--interval", loss.interval, "X", "Predict bounds that hold this share of the labels")
      ->excludes("--quantile");
  group.value("--huber-delta", loss.parameters.huber_delta, "X",
              "Larger errors count linearly; 1 by default");
  group.value("--tweedie-power", loss.parameters.tweedie_power, "X",
              "Between 1 and 2; 1.5 by default");
  group.value("--rank-top", loss.parameters.rank_top, "N", "The ranks that matter; 30 by default");
  group.flag("--linear-relevance", loss.parameters.linear_relevance,
             "The gain of a label y is y, not 2^y - 1");
  group.value("--aft-distribution", loss.parameters.aft_distribution, "NAME",
              "Of the time's logarithm: normal, the default, logistic or extreme");
  group.value("--aft-scale", loss.parameters.aft_scale, "X",
              "Its spread; fitted to the rows by default");
  group.list("--class-weight", a.class_weights, "CLASS=X", "Multiplies a class's weight");

  group
      .list("--metric", loss.metrics, "NAME",
            std::string(spinney::metric_names) + "\nBy default, the loss's own")
      ->delimiter(',');
}

void add_round_flags(const FlagGroup& group, LearnArguments& a) {
  group.value("--decay", a.decay, "X", "Multiplies the learning rate after each round");

  group.value("--start-from", a.start_from, "MODEL", "Add to a spinney, LightGBM or XGBoost model");
}

void add_constraint_flags(const FlagGroup& group, LearnArguments& a) {
  group.list("--increasing", a.increasing, "COLUMN", "No score falls as it rises");
  group.list("--decreasing", a.decreasing, "COLUMN", "No score rises as it rises");
  group.list("--interact", a.interactions, "A,B,...", "Features that may share a branch");
}

void add_file_flags(CLI::App& command, ReadingOptions& reading) {
  const FlagGroup group{command, "Reading files"};
  group
      .value("--format", reading.format, "NAME", "By default libsvm for .svm and .libsvm, else csv")
      ->check(CLI::IsMember({"csv", "tsv", "libsvm"}).description(""));
  group
      .value("--delimiter", reading.csv.delimiter, "CHAR", "By default, a comma, semicolon or tab")
      ->default_str("");
  group.flag("--aligned", reading.csv.aligned, "Runs of spaces or tabs set the cells apart");
  const CLI::Validator is_count = CLI::Range(0, 1 << 30).description("");
  group.value("--skip-lines", reading.csv.skip_lines, "N", "Lines above the header")
      ->check(is_count);
  group.action("--no-header", "The columns are named 0, 1, 2...",
               [&reading] { reading.csv.has_header = false; });
  group.action("--header", "The first row names the columns; the default",
               [&reading] { reading.csv.has_header = true; });
  // Flags take effect in this order, and a mark may have a decimal comma.
  group.flag("--decimal-comma", reading.csv.decimal_comma, "Numbers are written as 1,5");
  const auto set_marks = [&csv = reading.csv](const std::vector<std::string>& lists) {
    csv.missing_marks = split_lists(lists, [&](const std::string& list) {
      return csv.decimal_comma && parse_number(list, true);
    });
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--missing", set_marks,
          "Stands for a missing value, in the place of NA, ? and the like; repeatable")
      ->type_name("MARK")
      ->allow_extra_args(false)
      ->group(group.heading);
  group.value("--first-index", reading.first_index, "0|1", "LibSVM: that of the first feature")
      ->check(CLI::Range(0, 1).description(""));
  group.action("--weighted-labels", "LibSVM: rows start with label:weight",
               [&reading] { reading.weighted_labels = true; });
  group.action("--no-weighted-labels", "LibSVM: a row that starts with 1:3 has no label",
               [&reading] { reading.weighted_labels = false; });
  group.value("--batch-rows", reading.batch_rows, "N", "Hold N rows of text at once; 0 for all")
      ->check(is_count);
}

void add_auto_flags(const FlagGroup& group, AutoArguments& a) {
  CLI::Option* wanted =
      group.flag("--auto", a.wanted, "Choose all settings by cross-validation, and blend the best");
  group.value("--effort", a.effort, "1|2|3", "Each step is about three times the work")
      ->needs(wanted);
  group.value("--max-bytes", a.max_bytes, "N", "The best model whose file is at most so large")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""))
      ->needs(wanted);
  CLI::Option* by_group =
      group.value("--fold-group", a.fold_group, "COLUMN", "Rows with one value stay in one fold")
          ->needs(wanted);
  group.value("--fold-time", a.fold_time, "COLUMN", "Each fold is measured on later rows")
      ->needs(wanted)
      ->excludes(by_group);
  group.flag("--no-derived-columns", a.no_derived_columns, "So that LightGBM can load the model")
      ->needs(wanted)
      ->excludes("--derived-columns");
  group
      .value("--out-of-fold", a.out_of_fold, "FILE", "Save each row's held-out prediction, as CSV")
      ->needs(wanted);
}

/// Any flag that is not known to be honoured is refused, so that none is silently ignored.
void check_suits_auto(const CLI::Option& flag) {
  constexpr auto honoured = std::to_array<std::string_view>({"FILE",         "--out",
                                                             "--test",       "--test-reading",
                                                             "--json",       "--threads",
                                                             "--seed",       "--label",
                                                             "--weight",     "--no-weight",
                                                             "--offset",     "--exposure",
                                                             "--no-offset",  "--categorical",
                                                             "--order",      "--ignore",
                                                             "--increasing", "--decreasing",
                                                             "--interact",   "--derived-columns",
                                                             "--bins",       "--min-rows-per-bin"});
  const std::string name = flag.get_name();
  const std::string& group = flag.get_group();
  if (name == "--group")
    throw Refusal("--auto does not rank; for folds by group, use --fold-group");
  if (name == "--event") throw Refusal("--auto takes no --event, since it has no survival loss");
  if (name == "--batch-rows") throw Refusal("--auto holds all the rows, so it takes no " + name);
  if (name == "--checkpoint" || name == "--checkpoint-every" || name == "--start-from" ||
      group == "Imported models")
    throw Refusal("--auto trains from the start each time, so it takes no " + name);
  if (std::ranges::count(honoured, name) == 0 && group != "No tuning" && group != "Loss" &&
      group != "Reading files") {
    throw Refusal("--auto chooses its own settings, so it takes no " + name);
  }
}

}  // namespace

void add_weight_flags(const FlagGroup& group, RowArguments& rows) {
  group.value("--weight", rows.weight, "COLUMN", "The rows' weights")
      ->excludes(
          group.flag("--no-weight", rows.no_weight, "Use no weights, even if the model did"));
  group.value("--group", rows.group, "COLUMN", "For ranking: each row's query");
}

void add_offset_flags(const FlagGroup& group, RowArguments& rows) {
  CLI::Option* offset = group.list("--offset", rows.offsets, "COLUMN",
                                   "Added to the raw scores, or to each output's");
  CLI::Option* exposure = group.value("--exposure", rows.exposure, "COLUMN",
                                      "Its logarithm is added to the raw scores");
  group.flag("--no-offset", rows.no_offset, "Use no offsets, even if the model did")
      ->excludes(offset, exposure);
}

void add_model_flags(CLI::App& command, ModelOptions& options) {
  const FlagGroup group{command, "Imported models"};
  group
      .list("--category-columns", options.category_columns, "A,B,...",
            "The columns that were pandas categories")
      ->delimiter(',')
      ->excludes(group.flag("--codes", options.codes, "The file holds those columns' codes"));
}

void add_reading_flags(CLI::App& command, ReadingOptions& reading, int& threads) {
  const auto set_threads = [&](int count) { threads = reading.threads = count; };
  command.add_option_function<int>("--threads", set_threads, "0, the default, for all cores")
      ->type_name("N");
  add_file_flags(command, reading);
}

ReadingOptions other_reading(ReadingOptions main, const Opening& opening,
                             const std::string& flags) {
  CLI::App parser;
  add_file_flags(parser, main);
  parser.parse(flags);
  main.csv.main_opening = opening;
  main.csv.borrows_skip_lines = parser.count("--skip-lines") == 0;
  return main;
}

void add_learning_flags(CLI::App& command, LearnArguments& a) {
  command.add_option("FILE", a.file, "CSV, TSV or LibSVM; plain or gzipped; - for standard input")
      ->required();
  command.add_flag("--json", a.json, "Print the results as one JSON object");
  add_column_flags({command, "Columns"}, a);
  add_loss_flags({command, "Loss"}, a);
  add_option_flags(command, a.options);
  add_round_flags({command, "Rounds"}, a);

  add_constraint_flags({command, "Sampling and constraints"}, a);
  add_model_flags(command, a.model_options);
  add_reading_flags(command, a.reading, a.threads);
  const FlagGroup group{command, "Reading files"};
  group.value("--features", a.reading.features, "N", "LibSVM: the least number of features")
      ->check(CLI::Range(0, 1 << 24).description(""));
  group.flag("--absent-is-missing", a.absent_is_missing, "LibSVM: an absent entry is not 0");
}

void add_train_flags(CLI::App& command, TrainArguments& a) {
  const FlagGroup group{command, "Options"};
  group.value("--out", a.out, "MODEL", "Where to save the model")->required();
  group.list("--test", a.tests, "FILE",
             "A file to score; --patience makes the first a validation file");
  group.list("--test-reading", a.test_readings, "FLAGS",
             "Reading flags for a test file, such as '--skip-lines 2'");
  group.value("--holdout", a.holdout, "SHARE",
              "Stop early on this share of the rows; unless they are given,\n"
              "--patience is then 50 and --rounds 5000");
  group.value("--checkpoint", a.checkpoint, "FILE", "Save progress here, and resume from it");
  group.value("--checkpoint-every", a.checkpoint_every, "N", "In rounds");
  group.flag("--derived-columns", a.derived_columns,
             "Add statistics of categories, and projections, to the model");
  add_auto_flags({command, "No tuning"}, a.automatic);
  add_learning_flags(command, a);
}

void settle_train_flags(const CLI::App& command, TrainArguments& a) {
  for (const CLI::Option* flag : command.get_options()) {
    if (a.automatic.wanted && flag->count() > 0) check_suits_auto(*flag);
  }
  if (!a.holdout) return;
  if (command.count("--patience") == 0) a.options.early_stopping.patience = 50;
  if (command.count("--rounds") == 0 && a.options.early_stopping.patience > 0)
    a.options.rounds = 5000;
}

}  // namespace cli
