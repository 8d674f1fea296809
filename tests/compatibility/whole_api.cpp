// A program written against release 1.0, which names all of its public API. Aggregates are given
// every member, so a change in their order fails to compile.

#include <Eigen/SparseCore>
#include <array>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <random>
#include <spinney/spinney.hpp>
#include <spinney/xgboost.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef SPINNEY_HAVE_MPI
#include <spinney/mpi.hpp>
#endif

#define EXPECT(...) ((__VA_ARGS__) ? void() : throw std::logic_error("not so: " #__VA_ARGS__))

namespace {

using namespace spinney;
using Values = std::span<const double>;

bool is_near(double a, double b) { return std::abs(a - b) <= 1e-6 * (1 + std::abs(b)); }

/// The class follows the first column. The third holds categories.
struct Rows {
  static constexpr int count = 120;
  Eigen::MatrixXd X{count, 3};
  Eigen::VectorXd y{count};
  Eigen::VectorXd ones = Eigen::VectorXd::Ones(count);
  std::vector<int> ids;

  Rows() {
    for (int i = 0; i < count; ++i) {
      X.row(i) << i % 12, i % 7, i % 2;
      y[i] = i % 12 < 6 ? 0 : 1;
      ids.push_back(i / 10);
    }
  }
};

struct OwnScalarLoss {
  [[nodiscard]] double value(double score, double y) const { return (score - y) * (score - y) / 2; }
  [[nodiscard]] Derivatives derivatives(double score, double y) const {
    return {.gradient = score - y, .hessian = 1};
  }
  [[nodiscard]] Derivatives derivatives_at(double p, double y, int /*output*/) const {
    return derivatives(p, y);
  }
  [[nodiscard]] Link link() const { return Link::identity; }
  [[nodiscard]] double start_scores(const Targets& targets) const { return targets.mean_label(); }
  [[nodiscard]] bool accepts(double y) const { return y >= 0; }
  [[nodiscard]] std::string label_rule() const { return "at least 0"; }
  [[nodiscard]] std::string name() const { return "own"; }
  [[nodiscard]] Mae metric() const { return {}; }
  [[nodiscard]] double leaf_quantile() const { return 0.5; }
  [[nodiscard]] double max_move() const { return 1; }
  [[nodiscard]] bool min_rows_by_hessian() const { return false; }
};

struct OwnVectorLoss {
  [[nodiscard]] int outputs() const { return 2; }
  [[nodiscard]] double value(Values scores, double y) const { return Softmax{2}.value(scores, y); }
  void derivatives(Values scores, double y, std::span<Derivatives> out) const {
    Softmax{2}.derivatives(scores, y, out);
  }
};

struct OwnGroupLoss {
  void group_derivatives(Values scores, Values labels, std::span<Derivatives> out) const {
    LambdaMart{}.group_derivatives(scores, labels, out);
  }
  [[nodiscard]] Ndcg metric() const { return Ndcg{}; }
};

struct OwnRowMetric {
  std::string name = "row";
  bool higher_is_better = false;
  bool reads_raw_scores = true;
  [[nodiscard]] double of_row(Values p, double y) const { return std::abs(p[0] - y); }
  [[nodiscard]] double finish(double mean) const { return mean; }
  [[nodiscard]] bool accepts(double /*y*/, int outputs) const { return outputs == 1; }
};

struct OwnGroupMetric {
  std::string name = "group";
  bool higher_is_better = true;
  [[nodiscard]] double of_group(Values p, Values labels) const { return p[0] == labels[0] ? 1 : 0; }
};

struct OwnWholeMetric {
  std::string name = "whole";
  bool higher_is_better = true;
  bool spans_ranks = false;
  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    return p(0, 0) == targets.labels[0] ? 1 : 0;
  }
};

static_assert(ScalarLoss<OwnScalarLoss> && LinkedLoss<OwnScalarLoss> && VectorLoss<OwnVectorLoss>);
static_assert(PointLoss<OwnVectorLoss> && GroupLoss<OwnGroupLoss> && Loss<OwnGroupLoss>);
static_assert(RowMetric<OwnRowMetric> && GroupMetric<OwnGroupMetric> &&
              WholeMetric<OwnWholeMetric>);

Execution every_execution_option() {
  const Executor executor = [](int count, const std::function<void(int)>& job) {
    for (int i = 0; i < count; ++i) job(i);
  };
  return {.threads = 2,
          .isa = best_isa(),
          .executor = executor,
          .histogram_bytes = 1 << 20,
          .cluster = {}};
}

Dataset use_datasets(const Rows& rows) {
  const Execution execution = every_execution_option();
  Dataset data(rows.X, rows.y,
               DatasetOptions{.categorical = {2},
                              .weights = rows.ones,
                              .offsets = {},
                              .group_sizes = group_sizes(rows.ids),
                              .max_bins = 63,
                              .min_rows_per_bin = 1,
                              .feature_names = {"a", "b", "c"},
                              .categories = {{2, {"no", "yes"}}},
                              .class_labels = {"low", "high"},
                              .absent_is_missing = false,
                              .start_from = {}},
               execution);
  EXPECT(data.rows() == 120 && data.features() == 3 && data.input_row(5) == 5);
  EXPECT(data.schema() ==
         Schema{.features = {Feature{.name = "a"},
                             {"b"},
                             {.name = "c", .categorical = true, .categories = {"no", "yes"}}},
                .class_labels = {"low", "high"}});
  const FeatureBins& bins = data.bins()[0];
  EXPECT(!bins.categorical && !bins.has_missing && bins.edges.size() == 11 && bins.codes.empty());
  EXPECT(bins.size() == 12 && bins.value_bins() == 12 && bins.bin_of(3) == 3 &&
         bins != data.bins()[1]);

  const Targets targets = data.targets();
  EXPECT(targets.rows() == 120 && targets.groups() == 12 && targets.group_starts[1] == 10 &&
         targets.columns == 1);
  EXPECT(targets.weight(0) == targets.weights[0] && targets.total_weight() == 120 &&
         targets.column(0).labels[6] == 1);
  EXPECT(targets.mean([](double y) { return 2 * y; }) == 1 && targets.quantile(0.9) == 1 &&
         targets.class_shares(2)[0] == 0.5);

  const Eigen::SparseMatrix<float, Eigen::RowMajor> sparse = rows.X.cast<float>().sparseView();
  const Batches batches = [&](BatchSink& sink) {
    sink.add(rows.X.topRows(50));
    sink.add(sparse.bottomRows(70));
  };
  Columns columns;
  columns.add("a", {1, 2}).add("b", std::vector{3, 4}).add_text("c", {"yes", ""});
  EXPECT(columns.rows() == 2 && columns.matrix(data.schema())(0, 2) == 1 &&
         columns.schema().features[2].categorical);
  EXPECT(Dataset(sparse, rows.y).rows() == 120 &&
         Dataset(batches, rows.y, {}, execution).rows() == 120);
  EXPECT(Dataset(columns, {0, 1}, {}, execution).features() == 3);
  EXPECT(data.with_rows(sparse, rows.y,
                        RowOptions{.weights = rows.ones, .offsets = rows.y, .group_sizes = {120}},
                        execution)
             .rows() == 120);
  EXPECT(data.with_rows(batches, rows.y).rows() == 120 &&
         data.with_rows(columns, {0, 1}).rows() == 2);
  EXPECT(data.subset(std::vector<std::size_t>{4, 9}, execution).input_row(1) == 9);
  Numbers numbers = rows.X;
  EXPECT(numbers.span().size() == 360 && numbers.columns() == 3 &&
         std::move(numbers).take()[1] == 1);
  return data;
}

TrainOptions every_train_option() {
  const Schedule schedule = exponential_decay(0.99, 0.5);
  return {
      .rounds = 4,
      .learning_rate = 0.5,
      .schedule = schedule,
      .tree = TreeOptions{.max_leaves = 4,
                          .max_depth = 3,
                          .min_rows = 5,
                          .min_hessian = 0.01,
                          .min_rows_by_hessian = false,
                          .min_gain = 0.001,
                          .l2 = 1,
                          .l1 = 0.01,
                          .max_step = 5,
                          .path_smoothing = 1,
                          .growth = Growth::depth_wise,
                          .categorical = CategoricalOptions{.max_one_against_rest = 4,
                                                            .max_categories = 8,
                                                            .min_group_rows = 5,
                                                            .smoothing = 1,
                                                            .l2 = 1}},
      .sampling = SamplingOptions{.rows = 0.9,
                                  .method = RowSampling::uniform,
                                  .features_per_tree = 1,
                                  .features_per_node = 1,
                                  .seed = 3},
      .constraints = Constraints{.increasing = {0}, .decreasing = {1}, .interactions = {{0, 2}}},
      .classes = ClassOptions{.weights = {1, 2}, .balanced = true},
      .early_stopping = EarlyStoppingOptions{.patience = 2, .min_change = 1e-9}};
}

Model use_training(const Rows& rows, const Dataset& data, const std::filesystem::path& folder) {
  const auto keep_going = [](const Progress& p) {
    return p.rounds_done <= p.rounds_wanted && p.history.size() == 2;
  };
  const Fit fit =
      train(data, BinaryLogLoss{}, every_train_option(),
            Monitor{.validation = Datasets{data},
                    .metrics = {LogLoss{}, Accuracy{}},
                    .keep_going = keep_going,
                    .checkpoint = CheckpointOptions{.path = folder / "checkpoint", .every = 2}},
            every_execution_option());
  EXPECT(fit.stop == Stop::finished && fit.stop != Stop::early_stopping &&
         fit.stop != Stop::cancelled);
  EXPECT(fit.best_rounds == 4 &&
         fit.history[1] == Curve{.name = "accuracy", .set = 0, .values = fit.history[1].values});
  const TrainOptions plain{.rounds = 2,
                           .tree = {.growth = Growth::leaf_wise},
                           .sampling = {.method = RowSampling::by_gradient}};
  EXPECT(train(Dataset(rows.X, rows.y, {.start_from = fit.model}), BinaryLogLoss{}, plain,
               {.threads = 1})
             .model.rounds() == 6);
  EXPECT(train(data, SquaredError{}).model.rounds() == 100);

  Booster booster(data, OwnGradients{1, Link::identity}, plain, {.threads = 1});
  booster.watch(data, {Rmse{}});
  booster.step(booster.scores() - rows.y, rows.ones);
  EXPECT(booster.rounds() == 1 && booster.evaluate()[0] < std::sqrt(0.5));
  booster = Booster(data, SquaredError{});
  booster.watch(data);
  booster.step();
  const Model stepped = booster.model();
  EXPECT(booster.forest() == stepped.forest() &&
         std::move(booster).take_forest() == stepped.forest());

  const Dataset ungrouped(rows.X, rows.y);
  EXPECT(random_folds(data, 3, 1).size() == 3 && stratified_folds(ungrouped, 3, 1).size() == 3);
  EXPECT(group_folds(ungrouped, rows.ids, 3, 1).size() == 3 &&
         given_folds(ungrouped, rows.ids).size() == 12);
  int calls = 0;
  const CrossValidation cv = cross_validate(
      ungrouped, SquaredError{}, plain, {Fold{.training = {0, 6}, .held_out = {1}}},
      CvMonitor{.metrics = {Mae{}}, .on_round = [&](int /*fold*/, int /*done*/) { ++calls; }},
      {.threads = 1});
  const CvCurve& curve = cv.history[0];
  EXPECT(calls == 2 && curve.name == "MAE" && curve.mean[0] == 0.5 && curve.deviation[0] == 0);
  EXPECT(cv.best_rounds == 1 && cv.stop == Stop::finished && cv.folds[0].model.rounds() == 2);
  return fit.model;
}

void use_losses(const Rows& rows, const Dataset& data) {
  for (const AnyLoss& loss : std::vector<AnyLoss>{
           SquaredError{}, AbsoluteError{}, Quantile{0.9}, Huber{2}, Poisson{}, Tweedie{1.2},
           BinaryLogLoss{}, CrossEntropy{}, Softmax{2}, OneAgainstAll{2},
           LambdaMart{.top = 5, .relevance = Relevance::linear, .normalise = false},
           OwnScalarLoss{}, OwnVectorLoss{}, OwnGroupLoss{}}) {
    const Fit fit = train(data, loss, {.rounds = 1}, {.validation = data});
    EXPECT(fit.model.link() == loss.link() && fit.model.outputs() == loss.outputs());
    EXPECT(fit.history[0].name == loss.metric().name() && loss.targets() == 1 && loss.accepts(1));
    EXPECT(!loss.name().empty() && !loss.label_rule().empty());
  }
  EXPECT(AnyLoss(LambdaMart{}).is_for_groups());
  EXPECT(train(Dataset(rows.X, rows.X.array() + 1), MultiTarget{3, Gamma{}}, {.rounds = 1})
             .model.outputs() == 3);
  EXPECT(SquaredError{}.value(3, 1) == 2 && Huber{}.derivatives(3, 1).gradient == 1);
}

void use_metrics(const Rows& rows) {
  for (const Metric& metric : std::vector<Metric>{
           Rmse{}, Mae{}, PinballError{0.9}, HuberError{2}, PoissonDeviance{}, TweedieDeviance{1.2},
           LogLoss{}, Accuracy{}, Auc{}, AveragePrecision{}, Ndcg{3, Relevance::exponential},
           MeanAveragePrecision{3}, OwnRowMetric{}, OwnGroupMetric{}, OwnWholeMetric{}}) {
    const double perfect = metric.higher_is_better() ? 1 : 0;
    EXPECT(is_near(evaluate(metric, rows.y, rows.y, rows.ones, {60, 60}, {.threads = 1}), perfect));
    EXPECT(metric.reads_raw_scores() == (metric.name() == "row"));
  }
  EXPECT(evaluate(GammaDeviance{}, rows.ones, rows.ones) == 0);
  EXPECT(PinballError{0.9}.level() == 0.9 && HuberError{}.delta() == 1 &&
         TweedieDeviance{}.power() == 1.5);
  const Predictions view{.data = rows.X.data(), .rows = 120, .outputs = 3, .output_stride = 120};
  EXPECT(view.column(1)(8, 0) == 1);

  const Confusion confusion(2, {0, 1, 1}, {0, 1, 0}, {1, 1, 1});
  EXPECT(confusion.classes() == 2 && confusion(1, 0) == 1 && confusion.support(1) == 2);
  EXPECT(confusion.precision(0) == 0.5 && confusion.recall(1) == 0.5 &&
         is_near(confusion.f1(0), 2.0 / 3));
  EXPECT(is_near(confusion.accuracy(), confusion.macro_f1()) &&
         is_near(confusion.weighted_f1(), 2.0 / 3));
}

void use_split_finder() {
  const Sums low{.gradient = -4, .hessian = 1, .rows = 1};
  const std::array bins{low, Sums{4, 1, 1}};
  const LeafSolver solver{.l2 = 1, .l1 = 0, .max_step = 0};
  EXPECT(solver.value(low) == 2 && solver.score(low) == 8 && solver.score_at(low, 2) == 8 &&
         solver.gain(bins[0], bins[1]) == 16);
  Sums total = low + bins[1] - low;
  EXPECT((total += low) == Sums{0, 2, 2});

  SplitFinder finder({.min_rows = 1});
  const StepLimits limits{.low = -StepLimits::unbounded, .high = 9, .parent = 0};
  const Split split = finder.numeric(bins, {}, limits, Trend::decreasing);
  EXPECT(split && split.gain == 16 && split.left == low && split.right == bins[1] &&
         split.last_left_bin == 0);
  EXPECT(split.left_value == 2 && split.right_value == -2 && split.missing_left);
  EXPECT(!finder.numeric(bins, {}, {}, Trend::increasing) &&
         finder.categorical(bins, {}, limits).left_bins.size() == 1);
  EXPECT(finder.solver().l2 == 1 && finder.leaf_score(low, limits) == 8);
  EXPECT(limits.is_bounded() && limits.of_sides(Trend::any, 1, 2).second.parent == 2);
}

void use_serving(const Rows& rows, const Model& model, const std::filesystem::path& folder) {
  EXPECT(model.features() == 3 && model.outputs() == 1 && model.classes() == 2 &&
         model.trees().size() == 4);
  EXPECT(model.link() == Link::sigmoid && model.schema().class_labels[1] == "high");
  const Execution execution = every_execution_option();
  const Eigen::MatrixXd p = model.predict(rows.X);
  const PredictOptions raw{.rounds = 4, .raw = true};
  EXPECT(model.apply_link(model.predict(rows.X, raw, execution)) == p);
  EXPECT(model.predict_class(rows.X, {}, execution) == rows.y.cast<int>());
  EXPECT(model.predict_leaves(rows.X, {.rounds = 2}, execution) ==
         model.first_rounds(2).predict_leaves(rows.X));
  Eigen::MatrixXd into(120, 1);
  model.with_isa(Isa::portable).predict_into(rows.X, into, {}, execution);
  EXPECT(into == p);

  std::array<double, 4> out{};
  model.predict_row(std::array{1.0, 1.0, 1.0}, {&out[0], 1});
  model.predict_row(std::array{1.0F, 1.0F, 1.0F}, {&out[1], 1}, {.raw = false});
  model.predict_row(
      SparseRow<double>{.features = std::array{0, 1, 2}, .values = std::array{1.0, 1.0, 1.0}},
      {&out[2], 1});
  model.predict_row(SparseRow<float>{}, {&out[3], 1}, {});
  EXPECT(out == std::array{p(1, 0), p(1, 0), p(1, 0), p(0, 0)});

  std::stringstream stream;
  model.save(stream, Format::spinney);
  model.save(stream);
  model.save(folder / "model", Format::lightgbm);
  for (const Model& loaded :
       {Model::load(stream), load_any_model(stream), Model::load(folder / "model"),
        load_any_model(folder / "model"), Model::from_bytes(model.to_bytes()),
        load_any_model(model.to_bytes(Format::lightgbm))}) {
    EXPECT(loaded.predict(rows.X) == p);
  }
}

void use_forests() {
  const Leaf leaf{.value = 1, .hessian = 1, .rows = 1};
  const Node node{.feature = 0,
                  .left = ~0,
                  .right = ~1,
                  .categorical = true,
                  .missing = Missing::nan,
                  .missing_left = false,
                  .float_codes = false,
                  .threshold = 0,
                  .first_category = 0,
                  .category_count = 1,
                  .gain = 1,
                  .unsplit = leaf};
  const Tree tree{.nodes = {node}, .leaves = {leaf, {2}}, .categories = {7}, .leaf_ids = {}};
  EXPECT(tree.node_at(tree.root()) == node && is_leaf(node.left) && leaf_index(node.right) == 1 &&
         tree.as_leaf(node.left) == leaf);
  EXPECT(tree.left_categories(node)[0] == 7 && tree.goes_left(node, 7) &&
         tree.leaf_of(std::array{3.0}) == 1);
  const Forest forest{.schema = {{{}}},
                      .link = Link::identity,
                      .start_scores = {0},
                      .trees = {tree},
                      .parallel_trees = 1,
                      .averaged = false,
                      .link_scale = 1,
                      .absent_is_missing = false,
                      .attributes = {{"by", "hand"}}};
  EXPECT(forest.outputs() == 1 && forest.trees_per_round() == 1 && forest.rounds() == 1 &&
         forest.output_of(0) == 0);
  EXPECT(forest.classes() == 0 && forest.absent_value() == 0 && Model(forest).trees()[0] == tree);
  EXPECT(Missing::none != Missing::zero && zero_limit > 0 && max_category_code >= 16'777'215);
}

void use_audit(const Rows& rows, const Model& model) {
  const LabelledRows labelled{.X = MatrixView(rows.X), .labels = rows.y, .weights = rows.ones};
  EXPECT(labelled.X.rows() == 120 && labelled.X.columns() == 3);
  const GainAudit audit = audit_gain(
      model, labelled, AuditOptions{.gamma = 0, .l2 = 1, .learning_rate = 0.5}, {.threads = 1});
  const GainCauses& c = audit.causes;
  EXPECT(is_near(c.sum(), c.half + c.shrinkage + c.data_size + c.other_rows + c.root_steps +
                              c.approximation + c.overlap));
  EXPECT(is_near(audit.gain - c.sum(), audit.fall_together) &&
         is_near(audit.fall_alone, audit.start_loss - audit.final_loss));
  EXPECT(audit.features == 3 && audit.outputs == 1 && audit.l2 == 1 && audit.estimate > 0 &&
         is_near(audit.textbook_gain, audit.gain_here / 2));
  const RoundAudit& round = audit.rounds[0];
  const TreeAudit& tree = audit.trees[0];
  const SplitAudit& split = tree.splits[0];
  EXPECT(round.sums == tree.sums && round.loss_after < audit.start_loss && tree.output == 0 &&
         tree.learning_rate == 0.5);
  EXPECT(split.feature == 0 && split.left.rows + split.right.rows == 120);
  GainAccount account = tree.root;
  account.add(split);
  EXPECT(account.gain == split.gain);
  EXPECT(is_near(audit_gain(model, {rows.X, rows.y}, BinaryLogLoss{}, {}, {}).fall_alone,
                 audit.fall_alone));

  for (const Importance& found :
       {split_count_importance(model), total_gain_importance(model), mean_gain_importance(model),
        total_cover_importance(model), mean_cover_importance(model), realised_importance(audit)}) {
    EXPECT(found.overall[0] > 0 && found.by_output[0] == found.overall && found.no_feature == 0);
  }
}

void use_explaining(const Rows& rows, const Dataset& data, const Model& model) {
  const Execution execution{.threads = 1};
  const PermutationImportance shuffled = permutation_importance(
      model, {rows.X, rows.y}, PermutationOptions{.metric = LogLoss{}, .repeats = 2, .seed = 1},
      execution);
  const Worsening& worsening = shuffled.overall[0];
  EXPECT(shuffled.metric == "log loss" && shuffled.baseline > 0 && shuffled.by_class.size() == 2 &&
         worsening.mean > worsening.deviation);
  const PartialDependence dependence =
      partial_dependence(model, rows.X, 0, DependenceOptions{.points = 4, .raw = true}, execution);
  EXPECT(dependence.values.size() == 4 && dependence.means[0][0] < dependence.means[0][3]);
  EXPECT(shap_values(model, rows.X, execution).cols() == 4 &&
         shap_interactions(model, rows.X, execution).cols() == 16);

  EXPECT(gini(std::array{1.0, 1.0}) == 0.5 && is_near(entropy(std::array{1.0, 1.0}), 1));
  for (const Criterion criterion :
       {Criterion::gini, Criterion::entropy, Criterion::gain_ratio, Criterion::newton}) {
    const RankedQuestion best =
        rank_questions(data, QuestionOptions{.criterion = criterion, .min_rows = 1, .l2 = 0})[0];
    EXPECT(best.feature == 0 && best.text == "a <= 5.5" && best.stump.nodes.size() == 1 &&
           best.yes[0] == 60 && best.no[1] == 60);
    EXPECT(best.gini_gain == 0.5 && is_near(best.information_gain, best.gain_ratio) &&
           best.newton_gain > 0);
    EXPECT(rank_questions(data, {}, {Answer{.question = best, .yes = true}}, execution).empty());
  }
  const Model tree = grow_decision_tree(
      data,
      DecisionTreeOptions{
          .criterion = Criterion::gini, .max_depth = 2, .min_rows = 1, .min_decrease = 0, .l2 = 0},
      execution);
  EXPECT(question_text(tree, 0, 0) == "a <= 5.5" &&
         tree_text(tree, 0, DrawOptions{.max_depth = 1}).starts_with("tree 0"));
  EXPECT(tree_dot(tree, 0, {}).starts_with("digraph"));
  const ReportOptions options{
      .title = "A report", .training = LabelledRows{rows.X, rows.y}, .audit = {}, .seed = 1};
  EXPECT(html_report(model, {rows.X, rows.y}, options, execution).find("A report") !=
         std::string::npos);
}

void use_mathematics() {
  using namespace spinney::math;
  EXPECT(is_nan(math::nan) && !is_finite(infinity) && sum(product(2, 3), quotient(1, 2)) == 6.5);
  EXPECT(is_near(math::log(math::exp(2)), 2) && sigmoid(0) == 0.5 &&
         is_near(softplus(0), math::log(2)));
  std::array scores{1.0, 1.0};
  softmax(scores);
  EXPECT(scores[0] == 0.5);
  for (const Link link :
       {Link::identity, Link::sigmoid, Link::softmax, Link::exp, Link::one_against_all,
        Link::signed_square, Link::softplus, Link::step, Link::sorted, Link::rising}) {
    scores = {-1, 1};
    apply_link(link, scores);
    EXPECT(likeliest_class(scores) == 1 && !name(link).empty());
  }
  EXPECT(is_supported(Isa::best) && name(Isa::avx2) == "avx2" && name(Isa::avx512) == "avx512");
}

void use_errors() {
  const std::array codes{
      ErrorCode::invalid_option, ErrorCode::invalid_data, ErrorCode::invalid_model,
      ErrorCode::not_finite,     ErrorCode::io,           ErrorCode::other_rank};
  const std::runtime_error& own = Error(codes[0], "mine");
  EXPECT(std::string(own.what()) == "mine");
  try {
    (void)Model::from_bytes({});
  } catch (const Error& error) {
    return EXPECT(error.code() == codes[2]);
  }
  throw std::logic_error("no bytes loaded as a model");
}

#ifdef SPINNEY_HAVE_MPI
/// Only compiled, since it needs mpirun.
[[maybe_unused]] void use_cluster(const Rows& rows) {
  const std::shared_ptr<Cluster> cluster = mpi_cluster(MPI_COMM_WORLD);
  cluster->together([&] { EXPECT(cluster->rank() < cluster->size()); });
  const Dataset data(rows.X, rows.y, {}, {.cluster = cluster});
  const Traffic traffic = cluster->traffic();
  EXPECT(traffic.exchanges > 0 && traffic.messages <= traffic.bytes);
}
#endif

}  // namespace

int main() try {
  const std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                       ("spinney-api-" + std::to_string(std::random_device{}()));
  std::filesystem::create_directory(folder);
  const Rows rows;
  const Dataset data = use_datasets(rows);
  const Model model = use_training(rows, data, folder);
  use_losses(rows, data);
  use_metrics(rows);
  use_split_finder();
  use_serving(rows, model, folder);
  use_forests();
  use_audit(rows, model);
  use_explaining(rows, data, model);
  use_mathematics();
  use_errors();
  std::filesystem::remove_all(folder);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
