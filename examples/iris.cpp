// Two rounds of softmax boosting on the iris data, with every step printed.

#include <cstdio>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "cli/labelled.hpp"
#include "run_example.hpp"

namespace {

constexpr int classes = 3;
const spinney::TrainOptions options{
    .rounds = 2, .learning_rate = 1, .tree = {.max_leaves = 2, .l2 = 0}};

void print_tree(const spinney::Forest& forest, std::size_t index) {
  const spinney::Tree& tree = forest.trees[index];
  const spinney::Node& node = tree.nodes[0];
  const spinney::Leaf& left = tree.leaves[0];
  const spinney::Leaf& right = tree.leaves[1];
  std::printf(
      "  tree %zu  %-10s  %s <= %g  gain %g  rows %g, %g  H %.6f, %.6f  leaves %.6f, %.6f\n", index,
      forest.schema.class_labels[index % classes].c_str(),
      forest.schema.features[node.feature].name.c_str(), node.threshold, node.gain,
      static_cast<double>(left.rows), static_cast<double>(right.rows), left.hessian, right.hessian,
      left.value, right.value);
}

void print_round(spinney::Booster& booster, const cli::Rows& test) {
  const std::size_t first = booster.forest().trees.size();
  booster.step();
  std::printf("\nRound %d: g = p - [y = k] and h = 3/2 p(1 - p), all from the same scores\n",
              booster.rounds());
  for (int k = 0; k < classes; ++k) print_tree(booster.forest(), first + k);
  std::printf("  test log loss %.6f\n",
              spinney::evaluate(spinney::LogLoss{}, booster.model().predict(test.X), test.labels));
}

void print_account(const std::string& name, const spinney::GainAccount& account) {
  std::printf("  %-8s  %7.3f  %7.3f  %8.3f  %10.3f  %8.3f\n", name.c_str(), account.gain,
              account.gain / 2, account.estimate, account.fall_alone, account.fall_together);
}

/// Sets what the gains claim beside what the trees did to the loss.
void print_audit(const spinney::Model& model, const cli::Rows& rows, const char* name) {
  const spinney::GainAudit audit = spinney::audit_gain(model, {rows.X, rows.labels});
  std::printf("\nOn the %s rows the summed loss is %.3f", name, audit.start_loss);
  for (const spinney::RoundAudit& round : audit.rounds)
    std::printf(", then %.3f", round.loss_after);
  std::printf(".\n               gain   gain/2  estimate  fall alone  together\n");
  for (std::size_t t = 0; t < audit.trees.size(); ++t) {
    print_account("tree " + std::to_string(t), audit.trees[t]);
    if ((t + 1) % classes == 0)
      print_account("round " + std::to_string(t / classes + 1), audit.rounds[t / classes]);
  }
  const spinney::GainCauses& c = audit.causes;
  std::printf(
      "  The gains sum to %.3f, and the loss falls by %.3f. The difference is:\n"
      "  the half %.3f, shrinkage %.3f, data size %.3f, other rows %.3f,\n"
      "  root steps %.3f, the approximation %.3f, overlap %.3f\n",
      audit.gain, audit.fall_together, c.half, c.shrinkage, c.data_size, c.other_rows, c.root_steps,
      c.approximation, c.overlap);
  const auto gains = spinney::total_gain_importance(model).overall;
  const auto realised = spinney::realised_importance(audit).overall;
  for (std::size_t j = 0; j < gains.size(); ++j) {
    if (gains[j] == 0) continue;
    std::printf("  %-12s  total gain %.3f, realised fall %.3f\n",
                model.schema().features[j].name.c_str(), gains[j], realised[j]);
  }
}

void print_least_loss(const spinney::Model& model, const cli::Rows& train) {
  // With one split, the best that can be done is to predict each side's shares of the classes.
  const Eigen::MatrixXi sides = model.predict_leaves(train.X);
  Eigen::Array<double, 2, classes> counts = decltype(counts)::Zero();
  for (int i = 0; i < sides.rows(); ++i) ++counts(sides(i, 0), static_cast<int>(train.labels[i]));
  const auto shares = (counts.colwise() / counts.rowwise().sum()).max(1e-15);
  std::printf("\nThe least training loss that tree 0's split allows is %.3f\n",
              -(counts * shares.log()).sum());
}

void print_test_report(const spinney::Model& model, const cli::Rows& test) {
  const spinney::Confusion confusion(classes, test.labels, model.predict_class(test.X));
  std::printf("\nTest accuracy %g/%zu\n", confusion(0, 0) + confusion(1, 1) + confusion(2, 2),
              test.labels.size());
  for (int k = 0; k < classes; ++k) {
    std::printf("  %-10s  precision %.6f  recall %.6f\n", model.schema().class_labels[k].c_str(),
                confusion.precision(k), confusion.recall(k));
  }
  std::printf("  macro F1 %.6f, weighted F1 %.6f\n", confusion.macro_f1(), confusion.weighted_f1());
  const Eigen::MatrixXd p = model.predict(test.X.topRows(1));
  std::printf("The first test row (%g, %g, %g, %g) gets %.6f, %.6f, %.6f\n", test.X(0, 0),
              test.X(0, 1), test.X(0, 2), test.X(0, 3), p(0), p(1), p(2));
}

void run() {
  const cli::CsvFile train_file(SPINNEY_EXAMPLE_DATA "/iris_train.csv");
  const cli::CsvFile test_file(SPINNEY_EXAMPLE_DATA "/iris_test.csv");
  const std::size_t label = train_file.column_named("species");
  const spinney::Schema schema{cli::infer_features(train_file, {&train_file.header()[label], 1}),
                               cli::infer_classes(train_file, label)};
  const cli::Rows train = cli::read_rows(train_file, schema, "species", "");
  const cli::Rows test = cli::read_rows(test_file, schema, "species", "");

  spinney::DatasetOptions binning = cli::dataset_options(schema);
  spinney::Booster booster(spinney::Dataset(train.X, train.labels, binning),
                           spinney::Softmax{classes}, options);
  std::printf("Start scores: the log of each class's share\n");
  for (int k = 0; k < classes; ++k) {
    std::printf("  %-10s  %td rows  %.5f\n", schema.class_labels[k].c_str(),
                std::count(train.labels.begin(), train.labels.end(), k),
                booster.forest().start_scores[k]);
  }
  std::printf("The first round's leaves include the start score.\n");
  while (booster.rounds() < options.rounds) print_round(booster, test);
  print_audit(booster.model(), train, "training");
  print_audit(booster.model(), test, "test");
  print_least_loss(booster.model(), train);
  print_test_report(booster.model(), test);

  binning.min_rows_per_bin = 1;
  const spinney::Model finer = spinney::train(spinney::Dataset(train.X, train.labels, binning),
                                              spinney::Softmax{classes}, options)
                                   .model;
  std::printf("\nWith 1 row a bin instead of 3, the test log loss ends at %.6f, from\n",
              spinney::evaluate(spinney::LogLoss{}, finer.predict(test.X), test.labels));
  print_tree(finer.forest(), 0);
}

}  // namespace

int main() { return run_example(run); }
