// What a program written against release 1.0 relies on without naming it: the position and the
// default of each aggregate's members, default arguments, enumerators' numbers and constants.
//
// Each aggregate is filled by position and read by name. Its values differ from one another and
// from the defaults, so any member that moves is seen; where there are several flags, each is set
// in turn. Nothing counts the members, since more may be appended.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <limits>
#include <memory>
#include <spinney/spinney.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "expect.hpp"

namespace {

// Not a using-directive, under which a new name in the library could clash with one here.
namespace sp = spinney;

using Doubles = std::vector<double>;
using Ints = std::vector<int>;
using Sizes = std::vector<std::size_t>;
using Texts = std::vector<std::string>;

/// Does not fit in 32 bits, so a member that narrows fails to compile.
constexpr std::int64_t wide = 5'000'000'000;

template <class Enum>
constexpr bool count_from_zero(std::initializer_list<Enum> enumerators) {
  int number = 0;
  for (const Enum enumerator : enumerators) {
    if (static_cast<int>(enumerator) != number++) return false;
  }
  return true;
}

static_assert(count_from_zero({sp::Criterion::gini, sp::Criterion::entropy,
                               sp::Criterion::gain_ratio, sp::Criterion::newton}));
static_assert(count_from_zero({sp::ErrorCode::invalid_option, sp::ErrorCode::invalid_data,
                               sp::ErrorCode::invalid_model, sp::ErrorCode::not_finite,
                               sp::ErrorCode::io, sp::ErrorCode::other_rank}));
static_assert(count_from_zero({sp::Format::spinney, sp::Format::lightgbm}));
static_assert(count_from_zero({sp::Growth::leaf_wise, sp::Growth::depth_wise}));
static_assert(count_from_zero({sp::Isa::best, sp::Isa::portable, sp::Isa::avx2, sp::Isa::avx512}));
static_assert(count_from_zero({sp::Link::identity, sp::Link::sigmoid, sp::Link::softmax,
                               sp::Link::exp, sp::Link::one_against_all, sp::Link::signed_square,
                               sp::Link::softplus, sp::Link::step, sp::Link::sorted,
                               sp::Link::rising}));
static_assert(count_from_zero({sp::Missing::none, sp::Missing::zero, sp::Missing::nan}));
static_assert(count_from_zero({sp::Relevance::exponential, sp::Relevance::linear}));
static_assert(count_from_zero({sp::RowSampling::by_gradient, sp::RowSampling::uniform}));
static_assert(count_from_zero({sp::Stop::finished, sp::Stop::early_stopping, sp::Stop::cancelled}));
static_assert(count_from_zero({sp::Trend::any, sp::Trend::increasing, sp::Trend::decreasing}));

static_assert(sp::max_category_code == 16'777'215);
static_assert(sp::zero_limit == 1e-35F);
static_assert(sp::StepLimits::unbounded == std::numeric_limits<double>::max());
static_assert(sp::math::infinity == std::numeric_limits<double>::infinity());

void check_constants() {
  EXPECT(std::isnan(sp::math::nan));
  EXPECT(sp::Rmse::name == "RMSE" && !sp::Rmse::higher_is_better);
  EXPECT(sp::Mae::name == "MAE" && !sp::Mae::higher_is_better);
  EXPECT(sp::PinballError::name == "pinball error" && !sp::PinballError::higher_is_better);
  EXPECT(sp::HuberError::name == "Huber error" && !sp::HuberError::higher_is_better);
  EXPECT(sp::PoissonDeviance::name == "Poisson deviance" && !sp::PoissonDeviance::higher_is_better);
  EXPECT(sp::GammaDeviance::name == "gamma deviance" && !sp::GammaDeviance::higher_is_better);
  EXPECT(sp::TweedieDeviance::name == "Tweedie deviance" && !sp::TweedieDeviance::higher_is_better);
  EXPECT(sp::LogLoss::name == "log loss" && !sp::LogLoss::higher_is_better);
  EXPECT(sp::Accuracy::name == "accuracy" && sp::Accuracy::higher_is_better);
  EXPECT(sp::Auc::name == "AUC" && sp::Auc::higher_is_better);
  EXPECT(sp::AveragePrecision::name == "average precision" &&
         sp::AveragePrecision::higher_is_better);
  EXPECT(sp::Auc::spans_ranks);
  EXPECT(sp::AveragePrecision::spans_ranks);
  EXPECT(sp::Ndcg::higher_is_better);
  EXPECT(sp::MeanAveragePrecision::higher_is_better);
}

bool has_numbers(const sp::Numbers& numbers, const Doubles& values) {
  return std::ranges::equal(numbers.span(), values);
}

bool is_zero_sums(const sp::Sums& sums) {
  return sums.gradient == 0 && sums.hessian == 0 && sums.rows == 0;
}

sp::Model model_that_predicts(double score) {
  sp::Forest forest;
  forest.schema.features.resize(1);
  forest.start_scores = {score};
  return sp::Model(forest);
}

sp::Dataset dataset_of_rows(int rows) {
  Eigen::MatrixXd X(rows, 1);
  Doubles y;
  for (int i = 0; i < rows; ++i) {
    X(i, 0) = i;
    y.push_back(i % 2);
  }
  return {X, y};
}

void check_schema() {
  const sp::Feature feature{"a", true, {"b"}};
  EXPECT(feature.name == "a" && feature.categorical && feature.categories == Texts{"b"});
  const sp::Feature new_feature{};
  EXPECT(new_feature.name.empty() && !new_feature.categorical && new_feature.categories.empty());

  const sp::Schema schema{{feature}, {"c"}};
  EXPECT(schema.features.at(0).name == "a" && schema.class_labels == Texts{"c"});
  const sp::Schema new_schema{};
  EXPECT(new_schema.features.empty() && new_schema.class_labels.empty());
}

void check_leaf() {
  const sp::Leaf leaf{0.1, 0.2, wide};
  EXPECT(leaf.value == 0.1 && leaf.hessian == 0.2 && leaf.rows == wide);
  const sp::Leaf fresh{};
  EXPECT(fresh.value == 0 && fresh.hessian == 0 && fresh.rows == 0);
}

void check_node() {
  for (const int flag : {0, 1, 2}) {
    const sp::Node node{3, 4, -5,  flag == 0, sp::Missing::nan, flag == 1, flag == 2, 0.6,
                        7, 8, 0.9, {1.1}};
    EXPECT(node.feature == 3 && node.left == 4 && node.right == -5);
    EXPECT(node.categorical == (flag == 0) && node.missing == sp::Missing::nan);
    EXPECT(node.missing_left == (flag == 1) && node.float_codes == (flag == 2));
    EXPECT(node.threshold == 0.6 && node.first_category == 7 && node.category_count == 8);
    EXPECT(node.gain == 0.9 && node.unsplit.value == 1.1);
  }
  const sp::Node fresh{};
  EXPECT(fresh.feature == 0 && fresh.left == 0 && fresh.right == 0 && !fresh.categorical);
  EXPECT(fresh.missing == sp::Missing::none && !fresh.missing_left && !fresh.float_codes);
  EXPECT(fresh.threshold == 0 && fresh.first_category == 0 && fresh.category_count == 0);
  EXPECT(fresh.gain == 0 && fresh.unsplit == sp::Leaf{});
}

void check_tree() {
  const sp::Tree tree{{sp::Node{1}}, {sp::Leaf{0.2}}, {3}, {4}};
  EXPECT(tree.nodes.at(0).feature == 1 && tree.leaves.at(0).value == 0.2);
  EXPECT(tree.categories == Ints{3} && tree.leaf_ids == Ints{4});
  const sp::Tree fresh{};
  EXPECT(fresh.nodes.empty() && fresh.leaves.empty());
  EXPECT(fresh.categories.empty() && fresh.leaf_ids.empty());
}

void check_forest() {
  for (const bool flag : {false, true}) {
    const sp::Forest forest{{{}, {"a"}}, sp::Link::exp, {0.1}, std::vector<sp::Tree>(2),
                            4,           flag,          0.6,   !flag,
                            {{"b", "c"}}};
    EXPECT(forest.schema.class_labels == Texts{"a"} && forest.link == sp::Link::exp);
    EXPECT(forest.start_scores == Doubles{0.1} && forest.trees.size() == 2);
    EXPECT(forest.parallel_trees == 4 && forest.averaged == flag && forest.link_scale == 0.6);
    EXPECT(forest.absent_is_missing == !flag && forest.attributes.at("b") == "c");
  }
  const sp::Forest fresh{};
  EXPECT(fresh.schema == sp::Schema{} && fresh.link == sp::Link::identity);
  EXPECT(fresh.start_scores.empty() && fresh.trees.empty() && fresh.parallel_trees == 1);
  EXPECT(!fresh.averaged && fresh.link_scale == 1 && !fresh.absent_is_missing);
  EXPECT(fresh.attributes.empty());
}

void check_predict_options() {
  const sp::PredictOptions options{2, true};
  EXPECT(options.rounds == 2 && options.raw);
  const sp::PredictOptions fresh{};
  EXPECT(!fresh.rounds.has_value() && !fresh.raw);
}

template <class Real>
void check_sparse_row() {
  const Ints features{1};
  const std::vector<Real> values{2};
  const sp::SparseRow<Real> row{features, values};
  EXPECT(row.features.data() == features.data() && row.values.data() == values.data());
  const sp::SparseRow<Real> fresh{};
  EXPECT(fresh.features.empty() && fresh.values.empty());
}

void check_execution() {
  const sp::Executor executor = [](int /*count*/, const std::function<void(int)>& /*job*/) {};
  // Only MPI makes a cluster, so this pointer is told from the default by what it owns.
  const std::shared_ptr<sp::Cluster> cluster(std::make_shared<int>(), nullptr);
  const sp::Execution execution{3, sp::Isa::portable, executor, wide, cluster};
  EXPECT(execution.threads == 3 && execution.isa == sp::Isa::portable);
  EXPECT(execution.executor != nullptr && execution.histogram_bytes == wide);
  EXPECT(execution.cluster.use_count() == 2);
  const sp::Execution fresh{};
  EXPECT(fresh.threads == 0 && fresh.isa == sp::Isa::best && fresh.executor == nullptr);
  EXPECT(fresh.histogram_bytes == 536'870'912 && fresh.cluster == nullptr);
}

void check_traffic() {
  const sp::Traffic traffic{wide + 1, wide + 2, wide + 3};
  EXPECT(traffic.exchanges == wide + 1 && traffic.messages == wide + 2 &&
         traffic.bytes == wide + 3);
  const sp::Traffic fresh{};
  EXPECT(fresh.exchanges == 0 && fresh.messages == 0 && fresh.bytes == 0);
}

void check_dataset_options() {
  const sp::DatasetOptions options{
      {1}, {0.2}, {0.3}, {4}, 5, 6, {"a"}, {{7, {"b"}}}, {"c"}, true, model_that_predicts(0.8)};
  EXPECT(options.categorical == Ints{1} && has_numbers(options.weights, {0.2}));
  EXPECT(has_numbers(options.offsets, {0.3}) && has_numbers(options.group_sizes, {4}));
  EXPECT(options.max_bins == 5 && options.min_rows_per_bin == 6);
  EXPECT(options.feature_names == Texts{"a"} && options.categories.at(7) == Texts{"b"});
  EXPECT(options.class_labels == Texts{"c"} && options.absent_is_missing);
  EXPECT(options.start_from.has_value());
  const sp::DatasetOptions fresh{};
  EXPECT(fresh.categorical.empty() && has_numbers(fresh.weights, {}));
  EXPECT(has_numbers(fresh.offsets, {}) && has_numbers(fresh.group_sizes, {}));
  EXPECT(fresh.max_bins == 255 && fresh.min_rows_per_bin == 3);
  EXPECT(fresh.feature_names.empty() && fresh.categories.empty() && fresh.class_labels.empty());
  EXPECT(!fresh.absent_is_missing && !fresh.start_from.has_value());
}

void check_row_options() {
  const sp::RowOptions options{{0.1}, {0.2}, {3}};
  EXPECT(has_numbers(options.weights, {0.1}) && has_numbers(options.offsets, {0.2}));
  EXPECT(has_numbers(options.group_sizes, {3}));
  const sp::RowOptions fresh{};
  EXPECT(has_numbers(fresh.weights, {}) && has_numbers(fresh.offsets, {}));
  EXPECT(has_numbers(fresh.group_sizes, {}));
}

void check_feature_bins() {
  for (const bool flag : {false, true}) {
    const sp::FeatureBins bins{flag, !flag, {0.1}, {2}};
    EXPECT(bins.categorical == flag && bins.has_missing == !flag);
    EXPECT(bins.edges == Doubles{0.1} && bins.codes == Ints{2});
  }
  const sp::FeatureBins fresh{};
  EXPECT(!fresh.categorical && !fresh.has_missing && fresh.edges.empty() && fresh.codes.empty());
}

void check_targets() {
  const Doubles labels{0.1};
  const Doubles weights{0.2};
  const Sizes starts{3};
  const sp::Targets targets{labels, weights, starts, 4};
  EXPECT(targets.labels.data() == labels.data() && targets.weights.data() == weights.data());
  EXPECT(targets.group_starts.data() == starts.data() && targets.columns == 4);
  const sp::Targets fresh{};
  EXPECT(fresh.labels.empty() && fresh.weights.empty() && fresh.group_starts.empty());
  EXPECT(fresh.columns == 1);
}

void check_predictions() {
  const double value = 0;
  const sp::Predictions view{&value, 1, 2, 3};
  EXPECT(view.data == &value && view.rows == 1 && view.outputs == 2 && view.output_stride == 3);
  const sp::Predictions fresh{};
  EXPECT(fresh.data == nullptr && fresh.rows == 0 && fresh.outputs == 0 &&
         fresh.output_stride == 0);
}

void check_derivatives() {
  const sp::Derivatives derivatives{0.1, 0.2};
  EXPECT(derivatives.gradient == 0.1 && derivatives.hessian == 0.2);
  const sp::Derivatives fresh{};
  EXPECT(fresh.gradient == 0 && fresh.hessian == 0);
}

void check_lambda_mart() {
  const sp::LambdaMart loss{2, sp::Relevance::linear, false};
  EXPECT(loss.top == 2 && loss.relevance == sp::Relevance::linear && !loss.normalise);
  const sp::LambdaMart fresh{};
  EXPECT(fresh.top == 30 && fresh.relevance == sp::Relevance::exponential && fresh.normalise);
}

void check_categorical_options() {
  const sp::CategoricalOptions options{1, 2, 3, 0.4, 0.6};
  EXPECT(options.max_one_against_rest == 1 && options.max_categories == 2);
  EXPECT(options.min_group_rows == 3 && options.smoothing == 0.4 && options.l2 == 0.6);
}

void check_defaults(const sp::CategoricalOptions& fresh) {
  EXPECT(fresh.max_one_against_rest == 4 && fresh.max_categories == 32);
  EXPECT(fresh.min_group_rows == 100 && fresh.smoothing == 10 && fresh.l2 == 10);
}

void check_tree_options() {
  const sp::TreeOptions options{
      2, 3, 4, 0.1, true, 0.2, 0.3, 0.4, 0.6, 0.7, sp::Growth::depth_wise, {8}};
  EXPECT(options.max_leaves == 2 && options.max_depth == 3 && options.min_rows == 4);
  EXPECT(options.min_hessian == 0.1 && options.min_rows_by_hessian.value_or(false));
  EXPECT(options.min_gain == 0.2 && options.l2 == 0.3 && options.l1 == 0.4);
  EXPECT(options.max_step == 0.6 && options.path_smoothing == 0.7);
  EXPECT(options.growth == sp::Growth::depth_wise && options.categorical.max_one_against_rest == 8);
}

void check_defaults(const sp::TreeOptions& fresh) {
  EXPECT(fresh.max_leaves == 31 && fresh.max_depth == 0 && fresh.min_rows == 20);
  EXPECT(fresh.min_hessian == 1e-3 && !fresh.min_rows_by_hessian.has_value());
  EXPECT(fresh.min_gain == 0 && fresh.l2 == 1 && fresh.l1 == 0 && fresh.max_step == 0);
  EXPECT(fresh.path_smoothing == 0 && fresh.growth == sp::Growth::leaf_wise);
  check_defaults(fresh.categorical);
}

void check_sampling_options() {
  const sp::SamplingOptions options{0.1, sp::RowSampling::uniform, 0.2, 0.3, wide};
  EXPECT(options.rows == 0.1 && options.method == sp::RowSampling::uniform);
  EXPECT(options.features_per_tree == 0.2 && options.features_per_node == 0.3);
  EXPECT(options.seed == wide);
}

void check_defaults(const sp::SamplingOptions& fresh) {
  EXPECT(fresh.rows == 1 && fresh.method == sp::RowSampling::by_gradient);
  EXPECT(fresh.features_per_tree == 1 && fresh.features_per_node == 1 && fresh.seed == 0);
}

void check_constraints() {
  const sp::Constraints constraints{{1}, {2}, {Ints{3, 4}}};
  EXPECT(constraints.increasing == Ints{1} && constraints.decreasing == Ints{2});
  EXPECT(constraints.interactions.at(0) == Ints{3, 4});
}

void check_defaults(const sp::Constraints& fresh) {
  EXPECT(fresh.increasing.empty() && fresh.decreasing.empty() && fresh.interactions.empty());
}

void check_class_options() {
  const sp::ClassOptions options{{0.1}, true};
  EXPECT(options.weights == Doubles{0.1} && options.balanced);
}

void check_defaults(const sp::ClassOptions& fresh) {
  EXPECT(fresh.weights.empty() && !fresh.balanced);
}

void check_early_stopping_options() {
  const sp::EarlyStoppingOptions options{1, 0.2};
  EXPECT(options.patience == 1 && options.min_change == 0.2);
}

void check_defaults(const sp::EarlyStoppingOptions& fresh) {
  EXPECT(fresh.patience == 0 && fresh.min_change == 0);
}

void check_train_options() {
  const sp::Schedule schedule = [](int /*round*/) { return 0.3; };
  const sp::TrainOptions options{1, 0.2, schedule, {4}, {0.6}, {{7}}, {{0.8}}, {9}};
  EXPECT(options.rounds == 1 && options.learning_rate == 0.2 && options.schedule != nullptr);
  EXPECT(options.tree.max_leaves == 4 && options.sampling.rows == 0.6);
  EXPECT(options.constraints.increasing == Ints{7} && options.classes.weights == Doubles{0.8});
  EXPECT(options.early_stopping.patience == 9);
  const sp::TrainOptions fresh{};
  EXPECT(fresh.rounds == 100 && fresh.learning_rate == 0.1 && fresh.schedule == nullptr);
  check_defaults(fresh.tree);
  check_defaults(fresh.sampling);
  check_defaults(fresh.constraints);
  check_defaults(fresh.classes);
  check_defaults(fresh.early_stopping);
}

void check_curve() {
  const sp::Curve curve{"a", 1, {0.2}};
  EXPECT(curve.name == "a" && curve.set == 1 && curve.values == Doubles{0.2});
  const sp::Curve fresh{};
  EXPECT(fresh.name.empty() && fresh.set == 0 && fresh.values.empty());
}

void check_progress() {
  const std::vector<sp::Curve> history(3);
  const sp::Progress progress{1, 2, history};
  EXPECT(progress.rounds_done == 1 && progress.rounds_wanted == 2 && progress.history.size() == 3);
  const sp::Progress fresh{};
  EXPECT(fresh.rounds_done == 0 && fresh.rounds_wanted == 0 && fresh.history.empty());
}

void check_checkpoint_options() {
  const sp::CheckpointOptions options{"a", 2};
  EXPECT(options.path == "a" && options.every == 2);
}

void check_defaults(const sp::CheckpointOptions& fresh) {
  EXPECT(fresh.path.empty() && fresh.every == 10);
}

void check_monitor() {
  const auto keep_going = [](const sp::Progress& /*progress*/) { return true; };
  const sp::Monitor monitor{dataset_of_rows(4), {sp::Mae{}}, keep_going, {"a"}};
  EXPECT(monitor.validation.at(0).rows() == 4 && monitor.metrics.at(0).name() == "MAE");
  EXPECT(monitor.keep_going != nullptr && monitor.checkpoint.path == "a");
  const sp::Monitor fresh{};
  EXPECT(fresh.validation.empty() && fresh.metrics.empty() && fresh.keep_going == nullptr);
  check_defaults(fresh.checkpoint);
}

void check_fit() {
  const sp::Fit fit{model_that_predicts(0.1), {sp::Curve{"a"}}, 3, sp::Stop::cancelled};
  EXPECT(fit.model.forest().start_scores == Doubles{0.1} && fit.history.at(0).name == "a");
  EXPECT(fit.best_rounds == 3 && fit.stop == sp::Stop::cancelled);
  const sp::Fit fresh{fit.model};
  EXPECT(fresh.history.empty() && fresh.best_rounds == 0 && fresh.stop == sp::Stop::finished);
}

void check_fold() {
  const sp::Fold fold{{1}, {2}};
  EXPECT(fold.training == Sizes{1} && fold.held_out == Sizes{2});
  const sp::Fold fresh{};
  EXPECT(fresh.training.empty() && fresh.held_out.empty());
}

void check_cv_monitor() {
  const sp::CvMonitor monitor{{sp::Mae{}}, [](int /*fold*/, int /*rounds_done*/) {}};
  EXPECT(monitor.metrics.at(0).name() == "MAE" && monitor.on_round != nullptr);
  const sp::CvMonitor fresh{};
  EXPECT(fresh.metrics.empty() && fresh.on_round == nullptr);
}

void check_cv_curve() {
  const sp::CvCurve curve{"a", {0.1}, {0.2}};
  EXPECT(curve.name == "a" && curve.mean == Doubles{0.1} && curve.deviation == Doubles{0.2});
  const sp::CvCurve fresh{};
  EXPECT(fresh.name.empty() && fresh.mean.empty() && fresh.deviation.empty());
}

void check_cross_validation() {
  const sp::CrossValidation result{
      {sp::CvCurve{"a"}}, 3, sp::Stop::cancelled, {sp::Fit{model_that_predicts(0.1)}}};
  EXPECT(result.history.at(0).name == "a" && result.best_rounds == 3);
  EXPECT(result.stop == sp::Stop::cancelled && result.folds.size() == 1);
  const sp::CrossValidation fresh{};
  EXPECT(fresh.history.empty() && fresh.best_rounds == 0);
  EXPECT(fresh.stop == sp::Stop::finished && fresh.folds.empty());
}

void check_sums() {
  const sp::Sums sums{0.1, 0.2, wide};
  EXPECT(sums.gradient == 0.1 && sums.hessian == 0.2 && sums.rows == wide);
  EXPECT(is_zero_sums(sp::Sums{}));
}

void check_leaf_solver() {
  const sp::LeafSolver solver{0.1, 0.2, 0.3};
  EXPECT(solver.l2 == 0.1 && solver.l1 == 0.2 && solver.max_step == 0.3);
  const sp::LeafSolver fresh{};
  EXPECT(fresh.l2 == 1 && fresh.l1 == 0 && fresh.max_step == 0);
}

void check_step_limits() {
  const sp::StepLimits limits{0.1, 0.2, 0.3};
  EXPECT(limits.low == 0.1 && limits.high == 0.2 && limits.parent == 0.3);
  const sp::StepLimits fresh{};
  EXPECT(fresh.low == -sp::StepLimits::unbounded && fresh.high == sp::StepLimits::unbounded);
  EXPECT(fresh.parent == 0);
}

void check_split() {
  const sp::Split split{0.1, {0.2}, {0.3}, 0.4, 0.6, 7, true, {8}};
  EXPECT(split.gain == 0.1 && split.left.gradient == 0.2 && split.right.gradient == 0.3);
  EXPECT(split.left_value == 0.4 && split.right_value == 0.6 && split.last_left_bin == 7);
  EXPECT(split.missing_left && split.left_bins == Sizes{8});
  const sp::Split fresh{};
  EXPECT(fresh.gain == 0 && is_zero_sums(fresh.left) && is_zero_sums(fresh.right));
  EXPECT(fresh.left_value == 0 && fresh.right_value == 0 && fresh.last_left_bin == 0);
  EXPECT(!fresh.missing_left && fresh.left_bins.empty());
}

void check_audit_options() {
  const sp::AuditOptions options{0.1, 0.2, 0.3};
  EXPECT(options.gamma == 0.1 && options.l2 == 0.2 && options.learning_rate == 0.3);
}

void check_defaults(const sp::AuditOptions& fresh) {
  EXPECT(fresh.gamma == 0 && !fresh.l2.has_value() && !fresh.learning_rate.has_value());
}

void check_gain_causes() {
  const sp::GainCauses causes{0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8};
  EXPECT(causes.half == 0.1 && causes.shrinkage == 0.2 && causes.data_size == 0.3);
  EXPECT(causes.other_rows == 0.4 && causes.root_steps == 0.6 && causes.approximation == 0.7);
  EXPECT(causes.overlap == 0.8);
}

void check_defaults(const sp::GainCauses& fresh) {
  EXPECT(fresh.half == 0 && fresh.shrinkage == 0 && fresh.data_size == 0 && fresh.other_rows == 0);
  EXPECT(fresh.root_steps == 0 && fresh.approximation == 0 && fresh.overlap == 0);
}

void check_gain_account() {
  const sp::GainAccount account{0.1, 0.2, 0.3, 0.4, 0.6, 0.7, {0.8}};
  EXPECT(account.gain == 0.1 && account.gain_here == 0.2 && account.textbook_gain == 0.3);
  EXPECT(account.estimate == 0.4 && account.fall_alone == 0.6 && account.fall_together == 0.7);
  EXPECT(account.causes.half == 0.8);
}

void check_defaults(const sp::GainAccount& fresh) {
  EXPECT(fresh.gain == 0 && fresh.gain_here == 0 && fresh.textbook_gain == 0);
  EXPECT(fresh.estimate == 0 && fresh.fall_alone == 0 && fresh.fall_together == 0);
  check_defaults(fresh.causes);
}

void check_split_audit() {
  const sp::SplitAudit audit{{0.1}, 2, {0.3}, {0.4}};
  EXPECT(audit.gain == 0.1 && audit.feature == 2);
  EXPECT(audit.left.gradient == 0.3 && audit.right.gradient == 0.4);
  const sp::SplitAudit fresh{};
  EXPECT(fresh.feature == 0 && is_zero_sums(fresh.left) && is_zero_sums(fresh.right));
}

void check_tree_audit() {
  const sp::TreeAudit audit{{0.1}, 2, 0.3, {0.4}, {0.6}, std::vector<sp::SplitAudit>(7)};
  EXPECT(audit.gain == 0.1 && audit.output == 2 && audit.learning_rate == 0.3);
  EXPECT(audit.sums.gradient == 0.4 && audit.root.gain == 0.6 && audit.splits.size() == 7);
  const sp::TreeAudit fresh{};
  EXPECT(fresh.output == 0 && fresh.learning_rate == 0 && is_zero_sums(fresh.sums));
  EXPECT(fresh.splits.empty());
  check_defaults(fresh.root);
}

void check_round_audit() {
  const sp::RoundAudit audit{{0.1}, {0.2}, 0.3};
  EXPECT(audit.gain == 0.1 && audit.sums.gradient == 0.2 && audit.loss_after == 0.3);
  const sp::RoundAudit fresh{};
  EXPECT(is_zero_sums(fresh.sums) && fresh.loss_after == 0);
}

void check_gain_audit() {
  const sp::GainAudit audit{
      {0.1}, 2, 3, 0.4, 0.6, 0.7, std::vector<sp::TreeAudit>(8), std::vector<sp::RoundAudit>(9)};
  EXPECT(audit.gain == 0.1 && audit.features == 2 && audit.outputs == 3 && audit.l2 == 0.4);
  EXPECT(audit.start_loss == 0.6 && audit.final_loss == 0.7);
  EXPECT(audit.trees.size() == 8 && audit.rounds.size() == 9);
  const sp::GainAudit fresh{};
  EXPECT(fresh.features == 0 && fresh.outputs == 0 && fresh.l2 == 0 && fresh.start_loss == 0);
  EXPECT(fresh.final_loss == 0 && fresh.trees.empty() && fresh.rounds.empty());
}

void check_importance() {
  const sp::Importance importance{{0.1}, {Doubles{0.2}}, 0.3};
  EXPECT(importance.overall == Doubles{0.1} && importance.by_output.at(0) == Doubles{0.2});
  EXPECT(importance.no_feature == 0.3);
  const sp::Importance fresh{};
  EXPECT(fresh.overall.empty() && fresh.by_output.empty() && fresh.no_feature == 0);
}

void check_labelled_rows() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Zero(3, 1);
  const sp::LabelledRows rows{X, {0.1}, {0.2}};
  EXPECT(rows.X.rows() == 3 && has_numbers(rows.labels, {0.1}) && has_numbers(rows.weights, {0.2}));
  const sp::LabelledRows fresh{X};
  EXPECT(has_numbers(fresh.labels, {}) && has_numbers(fresh.weights, {}));
}

void check_permutation_options() {
  const sp::PermutationOptions options{sp::Mae{}, 2, wide};
  EXPECT(options.metric.has_value() && options.repeats == 2 && options.seed == wide);
  const sp::PermutationOptions fresh{};
  EXPECT(!fresh.metric.has_value() && fresh.repeats == 5 && fresh.seed == 0);
}

void check_worsening() {
  const sp::Worsening worsening{0.1, 0.2};
  EXPECT(worsening.mean == 0.1 && worsening.deviation == 0.2);
  const sp::Worsening fresh{};
  EXPECT(fresh.mean == 0 && fresh.deviation == 0);
}

void check_permutation_importance() {
  using Worsenings = std::vector<sp::Worsening>;
  const sp::PermutationImportance importance{"a", 0.1, Worsenings(2), std::vector<Worsenings>(3)};
  EXPECT(importance.metric == "a" && importance.baseline == 0.1);
  EXPECT(importance.overall.size() == 2 && importance.by_class.size() == 3);
  const sp::PermutationImportance fresh{};
  EXPECT(fresh.metric.empty() && fresh.baseline == 0);
  EXPECT(fresh.overall.empty() && fresh.by_class.empty());
}

void check_dependence_options() {
  const sp::DependenceOptions options{2, true};
  EXPECT(options.points == 2 && options.raw);
  const sp::DependenceOptions fresh{};
  EXPECT(fresh.points == 20 && !fresh.raw);
}

void check_partial_dependence() {
  const sp::PartialDependence dependence{{0.1}, {Doubles{0.2}}};
  EXPECT(dependence.values == Doubles{0.1} && dependence.means.at(0) == Doubles{0.2});
  const sp::PartialDependence fresh{};
  EXPECT(fresh.values.empty() && fresh.means.empty());
}

void check_question_options() {
  const sp::QuestionOptions options{sp::Criterion::newton, 2, 0.4};
  EXPECT(options.criterion == sp::Criterion::newton && options.min_rows == 2 && options.l2 == 0.4);
  const sp::QuestionOptions fresh{};
  EXPECT(fresh.criterion == sp::Criterion::gini && fresh.min_rows == 1 && fresh.l2 == 0);
}

void check_ranked_question() {
  const sp::RankedQuestion question{1, "a", {{sp::Node{2}}}, {0.3}, {0.4}, 0.6, 0.7, 0.8, 0.9};
  EXPECT(question.feature == 1 && question.text == "a" && question.stump.nodes.at(0).feature == 2);
  EXPECT(question.yes == Doubles{0.3} && question.no == Doubles{0.4} && question.gini_gain == 0.6);
  EXPECT(question.information_gain == 0.7 && question.gain_ratio == 0.8);
  EXPECT(question.newton_gain == 0.9);
  const sp::RankedQuestion fresh{};
  EXPECT(fresh.feature == 0 && fresh.text.empty() && fresh.stump == sp::Tree{});
  EXPECT(fresh.yes.empty() && fresh.no.empty() && fresh.gini_gain == 0);
  EXPECT(fresh.information_gain == 0 && fresh.gain_ratio == 0 && fresh.newton_gain == 0);
}

void check_answer() {
  const sp::Answer answer{{2}, false};
  EXPECT(answer.question.feature == 2 && !answer.yes);
  const sp::Answer fresh{};
  EXPECT(fresh.question.feature == 0 && fresh.yes);
}

void check_decision_tree_options() {
  const sp::DecisionTreeOptions options{sp::Criterion::entropy, 2, 3, 0.4, 0.6};
  EXPECT(options.criterion == sp::Criterion::entropy && options.max_depth == 2);
  EXPECT(options.min_rows == 3 && options.min_decrease == 0.4 && options.l2 == 0.6);
  const sp::DecisionTreeOptions fresh{};
  EXPECT(fresh.criterion == sp::Criterion::gini && fresh.max_depth == 0 && fresh.min_rows == 1);
  EXPECT(fresh.min_decrease == 0 && fresh.l2 == 0);
}

void check_draw_options() {
  EXPECT(sp::DrawOptions{2}.max_depth == 2);
  EXPECT(sp::DrawOptions{}.max_depth == 0);
}

void check_report_options() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Zero(3, 1);
  const sp::ReportOptions options{"a", sp::LabelledRows{X}, {0.1}, wide};
  EXPECT(options.title == "a" && options.training.has_value());
  EXPECT(options.audit.gamma == 0.1 && options.seed == wide);
  const sp::ReportOptions fresh{};
  EXPECT(fresh.title == "Model report" && !fresh.training.has_value() && fresh.seed == 0);
  check_defaults(fresh.audit);
}

/// These are also members of others, which could give them other defaults there.
void check_defaults_of_parts_alone() {
  check_defaults(sp::CategoricalOptions{});
  check_defaults(sp::TreeOptions{});
  check_defaults(sp::SamplingOptions{});
  check_defaults(sp::Constraints{});
  check_defaults(sp::ClassOptions{});
  check_defaults(sp::EarlyStoppingOptions{});
  check_defaults(sp::CheckpointOptions{});
  check_defaults(sp::AuditOptions{});
  check_defaults(sp::GainCauses{});
  check_defaults(sp::GainAccount{});
}

void check_default_arguments_of_losses() {
  EXPECT(sp::Huber{}.metric().delta() == 1);
  EXPECT(sp::Tweedie{}.metric().power() == 1.5);
  EXPECT(sp::MultiTarget{2}.name() == sp::MultiTarget(2, sp::SquaredError{}).name());
  EXPECT(sp::OwnGradients{}.outputs() == 1 && sp::OwnGradients{2}.link() == sp::Link::identity);
}

void check_default_arguments_of_metrics() {
  EXPECT(sp::HuberError{}.delta() == 1);
  EXPECT(sp::TweedieDeviance{}.power() == 1.5);
  EXPECT(sp::Ndcg{}.name == "NDCG" && sp::MeanAveragePrecision{}.name == "MAP");  // with no "@top"
  const Doubles scores{3, 2, 1};
  const Doubles labels{1, 0, 3};
  const double ndcg = sp::Ndcg{}.of_group(scores, labels);
  EXPECT(ndcg == sp::Ndcg(0, sp::Relevance::exponential).of_group(scores, labels));
  EXPECT(ndcg != sp::Ndcg(0, sp::Relevance::linear).of_group(scores, labels));
  EXPECT(sp::Confusion(2, {0, 1, 1}, {0, 1, 0}).support(1) == 2);
  EXPECT(sp::evaluate(sp::Mae{}, Eigen::MatrixXd::Zero(2, 1), {1, 3}) == 2);
}

bool are_same_folds(const std::vector<sp::Fold>& some, const std::vector<sp::Fold>& others) {
  return std::ranges::equal(some, others, {}, &sp::Fold::held_out, &sp::Fold::held_out);
}

void check_default_arguments_of_folds() {
  const sp::Dataset data = dataset_of_rows(60);
  Ints ids;
  while (ids.size() < 60) ids.push_back(static_cast<int>(ids.size() / 2));
  EXPECT(are_same_folds(sp::random_folds(data), sp::random_folds(data, 5, 0)));
  EXPECT(are_same_folds(sp::stratified_folds(data), sp::stratified_folds(data, 5, 0)));
  EXPECT(are_same_folds(sp::group_folds(data, ids), sp::group_folds(data, ids, 5, 0)));
}

void check_other_default_arguments() {
  EXPECT(sp::exponential_decay(0.5)(100) == 1e-6);
  EXPECT(sp::Numbers{}.span().empty() && sp::Numbers{}.columns() == 1);

  sp::SplitFinder finder;
  EXPECT(finder.solver().l2 == 1);
  const sp::Sums low{-40, 30, 30};
  const sp::Sums high{40, 30, 30};
  EXPECT(finder.numeric(std::array{low, high}).gain > 0);  // either trend is allowed
  EXPECT(finder.numeric(std::array{high, low}).gain > 0);

  const sp::Model model = model_that_predicts(0.1);
  EXPECT(model.to_bytes() == model.to_bytes(sp::Format::spinney));
  std::ostringstream by_default;
  std::ostringstream by_name;
  model.save(by_default);
  model.save(by_name, sp::Format::spinney);
  EXPECT(by_default.str() == by_name.str());
}

}  // namespace

int main() try {
  check_constants();
  check_schema();
  check_leaf();
  check_node();
  check_tree();
  check_forest();
  check_predict_options();
  check_sparse_row<float>();
  check_sparse_row<double>();
  check_execution();
  check_traffic();
  check_dataset_options();
  check_row_options();
  check_feature_bins();
  check_targets();
  check_predictions();
  check_derivatives();
  check_lambda_mart();
  check_categorical_options();
  check_tree_options();
  check_sampling_options();
  check_constraints();
  check_class_options();
  check_early_stopping_options();
  check_train_options();
  check_curve();
  check_progress();
  check_checkpoint_options();
  check_monitor();
  check_fit();
  check_fold();
  check_cv_monitor();
  check_cv_curve();
  check_cross_validation();
  check_sums();
  check_leaf_solver();
  check_step_limits();
  check_split();
  check_audit_options();
  check_gain_causes();
  check_gain_account();
  check_split_audit();
  check_tree_audit();
  check_round_audit();
  check_gain_audit();
  check_importance();
  check_labelled_rows();
  check_permutation_options();
  check_worsening();
  check_permutation_importance();
  check_dependence_options();
  check_partial_dependence();
  check_question_options();
  check_ranked_question();
  check_answer();
  check_decision_tree_options();
  check_draw_options();
  check_report_options();
  check_defaults_of_parts_alone();
  check_default_arguments_of_losses();
  check_default_arguments_of_metrics();
  check_default_arguments_of_folds();
  check_other_default_arguments();
  return frozen::failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
