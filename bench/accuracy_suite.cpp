// Each loss and each kind of regularisation beside LightGBM's, at the same settings.

#include <cmath>
#include <cstdlib>
#include <optional>
#include <spinney/train.hpp>
#include <stdexcept>

#include "contender.hpp"
#include "real_tables.hpp"
#include "suite.hpp"

namespace bench {
namespace {

using namespace spinney;

struct Case {
  std::string name;
  std::string data_name;
  /// One for each target.
  std::vector<Workload> data;
  AnyLoss loss;
  /// LightGBM's.
  std::string parameters;
  TrainOptions options = {};
  std::optional<Metric> metric = {};
  /// A seed changes the samples, and for small data the division into training and test rows.
  int seeds = 1;
  /// The first rounds, which spinney takes from LightGBM.
  int borrowed_rounds = 0;
};

template <class Change>
Workload changed(Workload workload, const Change& change) {
  change(workload.train);
  change(workload.test);
  return workload;
}

std::vector<Case> loss_cases(const std::string& folder, const Workload& diamonds,
                             const Workload& adult) {
  const Workload letter = *load_workload("letter");
  const Workload hours = load_table(folder + "/adult", "hours_per_week", false);
  const Workload gains = load_table(folder + "/adult", "capital_gain", false);
  const Workload higgs = load_headerless(folder + "/higgs7k");
  const Workload rank = load_ranking(folder + "/rank");
  const Workload shares = changed(diamonds, [](Rows& rows) {
    for (float& price : rows.labels) price /= 20'000;
  });
  const Workload by_carat = changed(diamonds, [](Rows& rows) {
    for (const float carat : rows.dense.col(0)) rows.offsets.push_back(std::log(5000.0 * carat));
  });
  std::vector<Workload> sizes;
  for (const char* side : {"x", "y", "z"}) {
    sizes.push_back(load_table(folder + "/diamonds", side, false, {"x", "y", "z"}));
  }
  const std::string is = "objective=";
  return {{"SquaredError", "diamonds", {diamonds}, SquaredError{}, ""},
          {"AbsoluteError", "diamonds", {diamonds}, AbsoluteError{}, is + "l1"},
          {"Quantile 0.1", "diamonds", {diamonds}, Quantile{0.1}, is + "quantile alpha=0.1"},
          {"Quantile 0.9", "diamonds", {diamonds}, Quantile{0.9}, is + "quantile alpha=0.9"},
          {"Huber 1000", "diamonds", {diamonds}, Huber{1000}, is + "huber alpha=1000"},
          {"Poisson", "adult: hours", {hours}, Poisson{}, is + "poisson"},
          {"Poisson, offsets", "diamonds", {by_carat}, Poisson{}, is + "poisson"},
          {"Gamma", "diamonds", {diamonds}, Gamma{}, is + "gamma"},
          {"Tweedie 1.5", "adult: capital gain", {gains}, Tweedie{}, is + "tweedie"},
          {"CrossEntropy", "diamonds: price / 20,000", {shares}, CrossEntropy{}, is + "xentropy"},
          {"BinaryLogLoss", "higgs7k", {higgs}, BinaryLogLoss{}, "", {}, {}, 10},
          {"Softmax", "letter", {letter}, Softmax{26}, ""},
          {"OneAgainstAll", "letter", {letter}, OneAgainstAll{26}, is + "ova", {}, LogLoss{}},
          {"MultiTarget", "diamonds: x, y, z", sizes, MultiTarget{3}, ""},
          {"LambdaMart", "rank", {rank}, LambdaMart{}, is + "lambdarank", {}, {}, 20},
          {"LambdaMart",
           "rank",
           {rank},
           LambdaMart{},
           is + "lambdarank",
           {},
           MeanAveragePrecision{},
           20},
          {"Class weights 1, 3",
           "adult",
           {adult},
           BinaryLogLoss{},
           "scale_pos_weight=3",
           {.classes = {.weights = {1, 3}}},
           AveragePrecision{}},
          {"Balanced classes",
           "adult",
           {adult},
           BinaryLogLoss{},
           "is_unbalance=true",
           {.classes = {.balanced = true}},
           AveragePrecision{}}};
}

void add_option_cases(const std::string& data_name, const Workload& data, const AnyLoss& loss,
                      std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const std::string& parameters,
                       const TrainOptions& options, int seeds = 1) -> Case& {
    return cases.emplace_back(Case{name, data_name, {data}, loss, parameters, options, {}, seeds});
  };
  add("Bagging 0.5", "bagging_freq=1 bagging_fraction=0.5",
      {.sampling = {.rows = 0.5, .method = RowSampling::uniform}}, 10);
  add("Features by tree 0.5", "feature_fraction=0.5", {.sampling = {.features_per_tree = 0.5}}, 10);
  add("Features by node 0.5", "feature_fraction_bynode=0.5",
      {.sampling = {.features_per_node = 0.5}}, 10);
  add("Depth-wise to depth 5", "max_depth=5 num_leaves=32",
      {.tree = {.max_leaves = 32, .max_depth = 5, .growth = Growth::depth_wise}});
  add("Path smoothing 50", "path_smooth=50", {.tree = {.path_smoothing = 50}});
  std::string trends = "monotone_constraints=1";
  std::string rest;
  for (int j = 1; j < data.train.features(); ++j) {
    trends += ",0";
    if (j >= 4) rest += (j > 4 ? "," : "") + std::to_string(j);
  }
  add("First feature increasing", trends, {.constraints = {.increasing = {0}}});
  add("First four features apart", "interaction_constraints=[0,1,2,3],[" + rest + "]",
      {.constraints = {.interactions = {{0, 1, 2, 3}}}});
  add("Rate decaying by 0.98", "", {.schedule = exponential_decay(0.98)}).data[0].decay = 0.98;
  add("Continued from LightGBM's 50 rounds", "", {.rounds = 50}).borrowed_rounds = 50;
}

/// spinney's value and LightGBM's. Its trees are scored by spinney, which gives the same numbers.
std::pair<double, double> measure(const Case& trial, const Metric& metric, int seed,
                                  const Settings& settings) {
  std::vector<Workload> data = trial.data;
  if (data[0].train.rows() < 10'000) data[0] = divided_again(data[0], seed);
  const Rows& training = data[0].train;
  const Rows& test = data[0].test;
  const Contender peer = lightgbm_contenders(settings.threads, "",
                                             trial.parameters + " seed=" + std::to_string(seed))[0];
  const auto scores_of = [&](const Model& model) -> Eigen::MatrixXd {
    Eigen::MatrixXd scores = model.predict(test.dense, {.raw = true});
    if (!test.offsets.empty()) scores += Eigen::VectorXd::Map(test.offsets.data(), test.rows());
    return model.apply_link(scores);
  };

  const auto targets = std::ssize(data);
  Eigen::MatrixXd labels(training.rows(), targets);
  Eigen::MatrixXd test_labels(test.rows(), targets);
  Eigen::MatrixXd theirs(test.rows(), trial.loss.outputs());
  DatasetOptions options{.categorical = data[0].categorical,
                         .offsets = training.offsets,
                         .group_sizes = training.group_sizes};
  for (Eigen::Index k = 0; k < targets; ++k) {
    std::ranges::copy(data[k].train.labels, labels.col(k).data());
    std::ranges::copy(data[k].test.labels, test_labels.col(k).data());
    const std::string text = peer.train(data[k], 100).save();
    const Model model = Model::from_bytes(std::as_bytes(std::span(text)));
    theirs.middleCols(k, model.outputs()) = scores_of(model);
    if (trial.borrowed_rounds > 0) options.start_from = model.first_rounds(trial.borrowed_rounds);
  }
  TrainOptions seeded = trial.options;
  seeded.sampling.seed = seed;
  const Dataset dataset(training.dense, labels, options);
  const Model ours = train(dataset, trial.loss, seeded, settings.execution()).model;
  return {evaluate(metric, scores_of(ours), test_labels, {}, test.group_sizes),
          evaluate(metric, theirs, test_labels, {}, test.group_sizes)};
}

}  // namespace

Table accuracy_suite(const Settings& settings) {
  const char* folder = std::getenv("SPINNEY_DATA");
  if (folder == nullptr || lightgbm_contenders(1).empty()) {
    throw std::runtime_error("this suite needs LightGBM, and the data in SPINNEY_DATA");
  }
  const Workload diamonds = *load_workload("diamonds");
  const Workload adult = *load_workload("adult");
  std::vector<Case> cases = loss_cases(folder, diamonds, adult);
  add_option_cases("diamonds", diamonds, SquaredError{}, cases);
  add_option_cases("adult", adult, BinaryLogLoss{}, cases);

  Table table{{"Loss or option", "Data", "Metric", "Seeds", "spinney", "LightGBM", "Better by"}};
  for (const Case& trial : cases) {
    const Metric metric = trial.metric.value_or(trial.loss.metric());
    double ours = 0;
    double theirs = 0;
    for (int seed = 0; seed < trial.seeds; ++seed) {
      const auto [own, peers] = measure(trial, metric, seed, settings);
      ours += own / trial.seeds;
      theirs += peers / trial.seeds;
    }
    const double lead = (metric.higher_is_better() ? 100 : -100) * (ours / theirs - 1);
    const int decimals = std::clamp(3 - static_cast<int>(std::floor(std::log10(theirs))), 0, 6);
    table.push_back({trial.name, trial.data_name, metric.name(), std::to_string(trial.seeds),
                     fixed(ours, decimals), fixed(theirs, decimals), fixed(lead, 1, "%")});
  }
  return table;
}

}  // namespace bench
