// Two rounds of softmax boosting on the iris data, with every step printed.

#include <cstdio>
#include <exception>
#include <map>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "cli/columns.hpp"

namespace {

constexpr int classes = 3;
constexpr spinney::TrainOptions options{
    .rounds = 2, .learning_rate = 1, .tree = {.max_leaves = 2, .l2 = 0}};

struct Flowers {
  Eigen::MatrixXd X;
  std::vector<double> y;
};

double summed_loss(const Eigen::MatrixXd& scores, const Flowers& flowers) {
  double total = 0;
  for (int i = 0; i < scores.rows(); ++i) {
    const Eigen::Vector3d row = scores.row(i);
    total += spinney::Softmax{classes}.value({row.data(), classes}, flowers.y[i]);
  }
  return total;
}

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

/// Sets what each tree's gain claims beside what the tree did to the training loss.
void print_round(spinney::Booster& booster, const Flowers& train, const Flowers& test) {
  const Eigen::MatrixXd before = booster.scores();
  const std::size_t first = booster.forest().trees.size();
  booster.step();
  const Eigen::MatrixXd after = booster.scores();
  std::printf("\nRound %d: g = p - [y = k] and h = 3/2 p(1 - p), all from the same scores\n",
              booster.rounds());
  for (int k = 0; k < classes; ++k) print_tree(booster.forest(), first + k);

  const double loss_before = summed_loss(before, train);
  double claimed = 0;
  double fallen = 0;
  for (int k = 0; k < classes; ++k) {
    Eigen::MatrixXd alone = before;
    alone.col(k) = after.col(k);
    const double half_gain = booster.forest().trees[first + k].nodes[0].gain / 2;
    const double fall = loss_before - summed_loss(alone, train);
    std::printf("  tree %zu  gain/2 %6.3f  true fall in loss, alone %6.3f\n", first + k, half_gain,
                fall);
    claimed += half_gain;
    fallen += fall;
  }
  const double loss_after = summed_loss(after, train);
  std::printf("  round   gain/2 %6.3f  true falls summed %.3f, together %.3f\n", claimed, fallen,
              loss_before - loss_after);
  std::printf("  training loss %.3f, test log loss %.6f\n", loss_after,
              spinney::evaluate(spinney::LogLoss{}, booster.model().predict(test.X), test.y));
}

void print_gains(const spinney::Model& model, const Flowers& train) {
  std::map<std::string, double> by_feature;
  double total = 0;
  for (const spinney::Tree& tree : model.trees()) {
    by_feature[model.schema().features[tree.nodes[0].feature].name] += tree.nodes[0].gain;
    total += tree.nodes[0].gain;
  }
  std::printf("\nThe loss fell by %.3f, yet the gains sum to %.3f:",
              summed_loss(model.predict(train.X, {.rounds = 0, .raw = true}), train) -
                  summed_loss(model.predict(train.X, {.raw = true}), train),
              total);
  for (const auto& [name, gain] : by_feature) std::printf(" %s %.3f", name.c_str(), gain);
  std::printf(
      "\nGain lacks a factor of 1/2, is a quadratic estimate, and measures each of a round's trees "
      "from the same start.\n");

  // With one split, the best that can be done is to predict each side's shares of the classes.
  const Eigen::MatrixXi sides = model.predict_leaves(train.X);
  Eigen::Array<double, 2, classes> counts = decltype(counts)::Zero();
  for (int i = 0; i < sides.rows(); ++i) ++counts(sides(i, 0), static_cast<int>(train.y[i]));
  const auto shares = (counts.colwise() / counts.rowwise().sum()).max(spinney::min_probability);
  std::printf("The least loss that tree 0's split allows is %.3f\n",
              -(counts * shares.log()).sum());
}

void print_test_report(const spinney::Model& model, const Flowers& test) {
  const Eigen::VectorXi predicted = model.predict_class(test.X);
  Eigen::Matrix3d confusion = Eigen::Matrix3d::Zero();  // truth x prediction
  for (int i = 0; i < predicted.size(); ++i) ++confusion(static_cast<int>(test.y[i]), predicted[i]);
  const Eigen::Array3d support = confusion.rowwise().sum();
  const Eigen::Array3d precision =
      confusion.diagonal().array() / confusion.colwise().sum().transpose().array();
  const Eigen::Array3d recall = confusion.diagonal().array() / support;
  const Eigen::Array3d f1 = 2 * precision * recall / (precision + recall);

  std::printf("\nTest accuracy %g/%g\n", confusion.trace(), confusion.sum());
  for (int k = 0; k < classes; ++k) {
    std::printf("  %-10s  precision %.6f  recall %.6f\n", model.schema().class_labels[k].c_str(),
                precision[k], recall[k]);
  }
  std::printf("  macro F1 %.6f, weighted F1 %.6f\n", f1.mean(),
              (f1 * support).sum() / support.sum());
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
  const auto flowers_of = [&](const cli::CsvFile& file) {
    return Flowers{cli::read_features(file, schema.features),
                   cli::read_labels(file, label, schema.class_labels)};
  };
  const Flowers train = flowers_of(train_file);
  const Flowers test = flowers_of(test_file);

  spinney::DatasetOptions binning = cli::dataset_options(schema);
  spinney::Booster booster(spinney::Dataset(train.X, train.y, binning), spinney::Softmax{classes},
                           options);
  std::printf("Start scores: the log of each class's share\n");
  for (int k = 0; k < classes; ++k) {
    std::printf("  %-10s  %td rows  %.5f\n", schema.class_labels[k].c_str(),
                std::count(train.y.begin(), train.y.end(), k), booster.forest().start_scores[k]);
  }
  std::printf("  training loss %.3f\nThe first round's leaves include the start score.\n",
              summed_loss(booster.scores(), train));
  while (booster.rounds() < options.rounds) print_round(booster, train, test);
  print_gains(booster.model(), train);
  print_test_report(booster.model(), test);

  binning.min_rows_per_bin = 1;
  const spinney::Model finer = spinney::train(spinney::Dataset(train.X, train.y, binning),
                                              spinney::Softmax{classes}, options)
                                   .model;
  std::printf("\nWith 1 row a bin instead of 3, the test log loss ends at %.6f, from\n",
              spinney::evaluate(spinney::LogLoss{}, finer.predict(test.X), test.y));
  print_tree(finer.forest(), 0);
}

}  // namespace

int main() {
  try {
    run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
