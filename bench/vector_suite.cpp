// Vector leaves beside one tree for each class: loss, the time for a single row, and memory.

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "peak_memory.hpp"
#include "race.hpp"
#include "real_tables.hpp"
#include "spinney_training.hpp"
#include "suite.hpp"

namespace bench {
namespace {

struct NamedTrees {
  std::string name;
  spinney::TreeOptions tree;
};

const std::vector<NamedTrees>& trees_for_letter() {
  static const std::vector<NamedTrees> all{
      {"defaults", {.vector_leaves = true}},
      {"63 leaves, l2 0.1", {.max_leaves = 63, .l2 = 0.1, .vector_leaves = true}}};
  return all;
}

void add_comparison(Table& table, const std::string& what, double ours, const std::string& other,
                    double theirs, int decimals = 4) {
  table.push_back(
      {what, fixed(ours, decimals), other, fixed(theirs, decimals), fixed(theirs / ours, 2, "x")});
}

void measure_small_sets(const Settings& settings, Table& table) {
  const std::vector<Contender> peers = lightgbm_contenders(1, "", "lambda_l2=0");  // its default
  if (peers.empty()) throw std::runtime_error("the small sets need LightGBM");
  const Contender contender =
      spinney_contender("spinney", settings.execution(), {.tree = {.vector_leaves = true}});
  double ours = 1;
  double theirs = 1;
  int count = 0;
  for (const SmallSet& set : small_sets()) {
    if (set.loss != "softmax") continue;
    const Workload workload = set.load();
    const auto loss_by = [&](const Contender& one) {
      return test_loss(workload, one.train(workload, workload.rounds).predict(workload.rounds));
    };
    const double own = loss_by(contender);
    const double peer = loss_by(peers[0]);
    add_comparison(table, set.name + ": loss", own, "LightGBM", peer);
    ours *= own;
    theirs *= peer;
    ++count;
  }
  add_comparison(table, "geometric mean", std::pow(ours, 1.0 / count), "LightGBM",
                 std::pow(theirs, 1.0 / count));
}

void measure_letter(const Settings& settings, Table& table) {
  const spinney::Execution execution = settings.execution();
  const Workload letter = *load_workload("letter");
  const spinney::Dataset data = dataset_of(letter, execution);
  for (const auto& [name, tree] : trees_for_letter()) {
    struct Losses {
      double stopped;
      double refitted;
      std::string rounds;
    };
    const auto losses_with = [&](spinney::TrainOptions options) -> Losses {
      const spinney::Model stopped = early_stopped(data, 0, loss_of(letter), options, execution);
      options.rounds = stopped.rounds();
      options.early_stopping = {};
      const spinney::Model refitted = train(data, loss_of(letter), options, execution).model;
      return {test_loss(letter, stopped, execution), test_loss(letter, refitted, execution),
              ", " + std::to_string(options.rounds) + " rounds"};
    };
    spinney::TrainOptions options{.rounds = 2000, .tree = tree, .early_stopping = {.patience = 50}};
    const Losses ours = losses_with(options);
    options.tree.vector_leaves = false;
    const Losses theirs = losses_with(options);
    const std::string what = "letter, " + name + ours.rounds + ": loss, ";
    const std::string other = "per class" + theirs.rounds;
    add_comparison(table, what + "stopped early", ours.stopped, other, theirs.stopped);
    add_comparison(table, what + "refitted", ours.refitted, other, theirs.refitted);
  }
}

/// The fewest rounds of `model`, in fives, whose test loss is at most `target`.
spinney::Model cut_to_loss(const spinney::Model& model, const Workload& workload, double target) {
  for (int rounds = 5; rounds <= model.rounds(); rounds += 5) {
    if (test_loss(workload, model.predict(workload.test.dense, {rounds}, {.threads = 1})) <= target)
      return model.first_rounds(rounds);
  }
  throw std::runtime_error("vector leaves did not reach the per-class model's loss");
}

void measure_single_rows(const Settings& settings, Table& table) {
  const spinney::Execution execution = settings.execution();
  const Workload letter = *load_workload("letter");
  const Rows& rows = letter.test;
  const spinney::Dataset data = dataset_of(letter, execution);
  const spinney::Model per_class = train(data, loss_of(letter), {}, execution).model;
  const double target = test_loss(letter, per_class, execution);
  std::vector<double> out(letter.outputs());
  const auto row_by_row = [&](const spinney::Model& model) {
    return [&, served = model.with_isa(settings.isa)] {
      for (int row = 0; row < rows.rows(); ++row)
        served.predict_row(std::span(&rows.dense(row, 0), rows.features()), std::span(out));
    };
  };
  for (const auto& [name, tree] : trees_for_letter()) {
    const spinney::Model model =
        cut_to_loss(train(data, loss_of(letter), {.rounds = 400, .tree = tree}, execution).model,
                    letter, target);
    const std::vector<double> seconds =
        in_turns(0.5 * settings.repeats, {row_by_row(model), row_by_row(per_class)});
    add_comparison(table,
                   "letter, " + name + ", " + std::to_string(model.rounds()) + " rounds: µs a row",
                   1e6 * seconds[0] / rows.rows(), "per class, loss " + loss_text(target),
                   1e6 * seconds[1] / rows.rows(), 2);
  }
}

/// A row's class is its cell in a 10 x 10 x 10 grid over three of its features.
void measure_memory(const Settings& settings, Table& table) {
  Workload workload = generate_dense(100'000, 28);
  workload.classes = 1000;
  workload.rounds = 3;
  for (int row = 0; row < workload.train.rows(); ++row) {
    const auto tenth = [&](int feature) {
      return std::min(9.0F,
                      std::floor(5 * std::erfc(workload.train.dense(row, feature) * 0.7071F)));
    };
    workload.train.labels[row] = 100 * tenth(0) + 10 * tenth(1) + tenth(2);
  }
  const Contender contender =
      spinney_contender("spinney", settings.execution(), {.tree = {.vector_leaves = true}});
  table.push_back({"1,000 classes: peak MiB", fixed(peak_mebibytes(contender, workload), 0)});
}

}  // namespace

Table vector_suite(const Settings& settings) {
  Table table{{"Measure", "Vector leaves", "Beside", "Its figure", "Its / ours"}};
  // Memory comes first, since it forks, which is unsafe once LightGBM has used OpenMP.
  if (settings.chooses("memory")) measure_memory(settings, table);
  if (settings.chooses("small")) measure_small_sets(settings, table);
  if (settings.chooses("letter")) measure_letter(settings, table);
  if (settings.chooses("row")) measure_single_rows(settings, table);
  return table;
}

}  // namespace bench
