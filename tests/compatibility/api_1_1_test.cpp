// The API that release 1.1 added: its names, the position and default of each aggregate's members,
// default arguments and enumerators' numbers. Aggregates are filled by position and read by name.
// Nothing counts members or enumerators, since more may be appended.

#include <algorithm>
#include <array>
#include <spinney/any_model.hpp>
#include <spinney/onnx.hpp>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/files.hpp"

// Outside `test`, under whose using-directive a new name in the library could clash with one here.
namespace release_1_1 {
namespace {

namespace sp = spinney;

using Doubles = std::vector<double>;
using Sizes = std::vector<std::size_t>;
using Texts = std::vector<std::string>;
using Warnings = std::vector<sp::Warning>;

template <class Enum>
constexpr bool count_from(int number, std::initializer_list<Enum> enumerators) {
  for (const Enum enumerator : enumerators) {
    if (static_cast<int>(enumerator) != number++) return false;
  }
  return true;
}

using W = sp::WarningCode;
using K = sp::LossKind;
using M = sp::TrainingMethod;
using Range = sp::OptionInfo::Range;
using Match = sp::OptionInfo::Match;
using Kind = sp::Reading::Kind;
static_assert(count_from(0, {W::no_split, W::unsplittable_column, W::unbinned_categories,
                             W::outweighed_hessians, W::unresolved_rows, W::distinct_text,
                             W::unknown_categories, W::unexpected_missing, W::unused_input,
                             W::suspect_offsets, W::unused_model_note, W::lost_in_conversion,
                             W::undefined_metric, W::checkpoint_not_saved, W::older_checkpoint,
                             W::small_delta, W::unusable_labels, W::uncertain_labels}));
static_assert(count_from(0, {K::other, K::squared_error, K::absolute_error, K::quantile, K::huber,
                             K::poisson, K::gamma, K::tweedie, K::binary_log_loss, K::cross_entropy,
                             K::softmax, K::one_against_all, K::lambda_mart, K::aft, K::cox}));
static_assert(count_from(0, {M::boosting, M::vector_boosting, M::random_forest, M::impurity,
                             M::other, M::blend}));
static_assert(count_from(0, {Range::any, Range::from_0, Range::from_1, Range::from_2,
                             Range::above_0, Range::share}));
static_assert(count_from(0, {Match::always, Match::if_set, Match::never}));
static_assert(count_from(0, {Kind::value, Kind::missing, Kind::unknown, Kind::unreadable}));
static_assert(count_from(0, {sp::Library::spinney, sp::Library::lightgbm, sp::Library::xgboost,
                             sp::Library::catboost}));
static_assert(count_from(0, {sp::Derivation::standard, sp::Derivation::linear,
                             sp::Derivation::ratio, sp::Derivation::lookup}));
static_assert(count_from(0, {sp::AftDistribution::normal, sp::AftDistribution::logistic,
                             sp::AftDistribution::extreme}));
static_assert(count_from(0, {sp::Notation::number, sp::Notation::date, sp::Notation::time}));
static_assert(count_from(0, {sp::OnUnknown::count, sp::OnUnknown::refuse}));
static_assert(count_from(0, {sp::SurvivalScore::time, sp::SurvivalScore::hazard}));
static_assert(count_from(10, {sp::Link::mean_and_variance}));
static_assert(sp::no_category == 1 << 24 && sp::max_features >= 1 << 24);
static_assert(sp::max_columns_with_derived >= 4096);
static_assert(sp::has_classes(K::softmax) && sp::is_survival(K::cox));
static_assert(sp::SpanLoss<sp::Aft> && sp::WholeLoss<sp::Cox> && sp::SpanMetric<sp::AftLogLoss>);

/// 120 rows of a size and a town. The label is the size, which is from 1 to 10.
struct Houses {
  Houses() {
    Texts towns;
    for (int i = 0; i < 120; ++i) {
      y.push_back(1 + i % 10);
      towns.emplace_back(i % 3 == 0 ? "ash" : "oak");
    }
    table.add_view("size", std::span<const double>(y)).add_text("town", towns);
    X = table.matrix(table.schema());
  }

  Doubles y;
  sp::Columns table;
  Eigen::MatrixXd X;
};

}  // namespace

TEST_CASE("the options of release 1.1 keep their places and defaults", "[compatibility]") {
  const sp::TrainOptions plain;
  CHECK(!(plain.fast || plain.tree.random_thresholds || plain.tree.vector_leaves));
  CHECK(sp::TrainOptions{1, 1, {}, {}, {}, {}, {}, {}, true}.fast);
  const sp::TreeOptions tree{2, 0, 1, 0, {}, 0, 0, 0, 0, 0, {}, {}, true, false};
  CHECK((tree.random_thresholds && !tree.vector_leaves));
  CHECK(sp::CheckpointOptions{}.max_time_share == 0.05);
  CHECK(sp::CheckpointOptions{"", 1, 0.5}.max_time_share == 0.5);

  const sp::DatasetOptions data{
      {},    {}, {}, {}, 2, 1, {}, {}, {}, false, {}, {{0, {"S"}}}, {{1, sp::Notation::date}},
      {"?"}, {7}};
  CHECK((data.ordered.contains(0) && data.notations.contains(1) && data.missing_marks[0] == "?" &&
         data.sparse_indices[0] == 7));

  const sp::AutoOptions usual;
  CHECK((usual.effort == 2 && usual.derived_columns && usual.interval == 0 && usual.seed == 0));
  const sp::AutoOptions a{3,     Doubles{1}, Doubles{2},
                          {{4}}, {{5}},      false,
                          0.5,   6,          [](double share) { return share < 1; }};
  CHECK((a.effort == 3 && a.groups.span()[0] == 1 && a.times.span()[0] == 2 &&
         a.constraints.increasing[0] == 4 && a.classes.weights[0] == 5 && !a.derived_columns &&
         a.interval == 0.5 && a.seed == 6 && a.keep_going(0)));

  const sp::DerivedOptions all;
  CHECK((all.statistics && all.linear_model && all.projections && all.seed == 0));
  const sp::DerivedOptions d{true, false, false, {2}, 3};
  CHECK((d.statistics && !d.linear_model && !d.projections && d.left_alone[0] == 2 && d.seed == 3));
  CHECK(sp::DerivedOptions{false, true, false}.linear_model);

  CHECK((sp::IntervalOptions{}.level == 0.9 && sp::IntervalOptions{}.held_out == 0.2));
  CHECK(sp::IntervalOptions{0.5, 0.25}.held_out == 0.25);
  const sp::NamedRowOptions strict{sp::OnUnknown::refuse};
  CHECK((strict.names == sp::OnUnknown::refuse && strict.categories == sp::OnUnknown::count));
  CHECK(sp::NamedRowOptions{}.names == sp::OnUnknown::count);
  const sp::CategoryLabelOptions labels{{"town"}, true};
  CHECK(
      (labels.category_columns[0] == "town" && labels.codes && !sp::CategoryLabelOptions{}.codes));
  const sp::LossParameters p{0.1, 2, 1.3, 4, true, {0.5}, "logistic", 6, false};
  CHECK((p.quantile == 0.1 && p.huber_delta == 2 && p.tweedie_power == 1.3 && p.rank_top == 4 &&
         p.linear_relevance && p.quantiles[0] == 0.5 && p.aft_distribution == "logistic" &&
         p.aft_scale == 6 && !p.predicts_hazard));
  const sp::TextRules rules{data.missing_marks, true};
  CHECK((rules.missing_marks.size() == 1 && rules.decimal_comma && !rules.pads_numbers));

  sp::TrainOptions named;
  sp::set_option(named, "tree.vector_leaves", "true");
  CHECK(named.tree.vector_leaves);
  std::string names = " ";
  sp::for_each_option(plain, [&](const sp::OptionInfo& info, const auto& /*value*/) {
    names.append(info.name) += ' ';
  });
  for (const std::string name : {"rounds",
                                 "learning_rate",
                                 "fast",
                                 "tree.max_leaves",
                                 "tree.max_depth",
                                 "tree.min_rows",
                                 "tree.min_hessian",
                                 "tree.min_rows_by_hessian",
                                 "tree.min_gain",
                                 "tree.l2",
                                 "tree.l1",
                                 "tree.max_step",
                                 "tree.path_smoothing",
                                 "tree.growth",
                                 "tree.random_thresholds",
                                 "tree.categorical.max_one_against_rest",
                                 "tree.categorical.max_categories",
                                 "tree.categorical.min_group_rows",
                                 "tree.categorical.smoothing",
                                 "tree.categorical.l2",
                                 "sampling.rows",
                                 "sampling.method",
                                 "sampling.features_per_tree",
                                 "sampling.features_per_node",
                                 "sampling.seed",
                                 "classes.weights",
                                 "classes.balanced",
                                 "constraints.increasing",
                                 "constraints.decreasing",
                                 "constraints.interactions",
                                 "early_stopping.patience",
                                 "early_stopping.min_change"}) {
    CHECK(names.find(' ' + name + ' ') != std::string::npos);
  }
  const sp::OptionInfo info{"name", Range::share, "meaning", Match::never};
  CHECK((info.name == "name" && info.range == Range::share && info.meaning == "meaning" &&
         info.match == Match::never));
}

TEST_CASE("the parts of a model in release 1.1 keep their places", "[compatibility]") {
  const sp::DerivedColumn column{"a/b", sp::Derivation::ratio, {1}, {2}, {3}};
  CHECK((column.name == "a/b" && column.kind == sp::Derivation::ratio && column.sources[0] == 1 &&
         column.numbers[0] == 2 && column.keys[0] == 3));
  const sp::Tree tree{{}, {{}}, {}, {}, {4, 5}};
  CHECK((tree.values[0] == 4 && tree.width() == 2 && tree.values_at(~0)[1] == 5));
  const sp::Schema schema{{{"day", false, {}, sp::Notation::date}}, {}, {"?"}, {8}};
  CHECK((schema.features[0].notation == sp::Notation::date && schema.missing_marks[0] == "?" &&
         schema.sparse_indices[0] == 8 && schema.columns() == 9));
  const sp::Forest forest{
      schema, {}, {}, {tree}, 1, false, 1, false, {}, {{6, 7}}, sp::Interval{0.5, 2}, {column}};
  CHECK((forest.places[0].round == 6 && forest.places[0].output == 7 && forest.columns() == 2 &&
         forest.interval == sp::Interval{.level = 0.5, .margin = 2} &&
         forest.derived[0] == column && forest.has_vector_leaves()));

  const sp::Origin o{sp::Library::xgboost,
                     "a",
                     M::blend,
                     "quantile 0.25",
                     1,
                     2,
                     true,
                     "b",
                     {"c"},
                     "d",
                     "e",
                     "f",
                     false,
                     {3},
                     {4},
                     "g"};
  CHECK((o.library == sp::Library::xgboost && o.objective == "a" && o.method == M::blend &&
         o.own_loss == "quantile 0.25" && o.l2 == 1 && o.learning_rate == 2 && o.has_offsets &&
         o.label_column == "b" && o.offset_columns[0] == "c" && o.exposure_column == "d" &&
         o.weight_column == "e" && o.group_column == "f" && !o.has_weights &&
         o.complete_features[0] == 3 && o.spaced_features[0] == 4 && o.event_column == "g" &&
         !o.hides_start_scores()));
  sp::Forest noted;
  sp::set_origin(noted, o);
  const sp::NamedLoss loss = sp::origin_of(noted).loss();
  CHECK((loss.name == "quantile" && loss.kind == K::quantile && loss.parameter == 0.25 &&
         loss.settings == "0.25" && loss.numbers() == Doubles{0.25}));
  CHECK(sp::LossParameters{}.adopt({"huber", K::huber, 2, "2"}));

  const sp::Forest narrow{sp::sparse_schema({2, 5})};
  CHECK(sp::with_wider_schema(narrow, sp::sparse_schema({1, 2, 5})).schema.features.size() == 3);
  CHECK(sp::with_all_columns(narrow).schema.features.size() == 6);

  const sp::Warning warning{W::small_delta, "raise it"};
  CHECK((warning.code == W::small_delta && warning.message == "raise it"));
  const sp::AutoMember member{"deep", 0.5, 2, 3};
  CHECK((member.name == "deep" && member.weight == 0.5 && member.rounds == 2 && member.loss == 3));
  CHECK(sp::CvCurve{"", {}, {}, {1}}.left_out[0] == 1);
  CHECK(sp::CrossValidation{{}, 0, {}, {}, {warning}}.warnings[0] == warning);
  CHECK(sp::Split{0, {}, {}, 0, 0, 0, false, {}, 3}.l2 == 3);
  const sp::FeatureBins bins{false, false, {}, {}, {}, true, 2};
  CHECK((bins.lacks_rows_for_bins && bins.unbinned_categories == 2));
}

TEST_CASE("the ways to train of release 1.1 can be called as they were", "[compatibility]") {
  const Houses houses;
  const Doubles& y = houses.y;
  const sp::Columns& table = houses.table;
  const Eigen::MatrixXd& X = houses.X;
  const sp::Execution one{.threads = 1};
  const sp::TrainOptions brief{.rounds = 2};
  const sp::SquaredError l2;

  const sp::AutoOptions wave{.effort = 1, .keep_going = [](double) { return false; }};
  const sp::AutoFit best = sp::auto_train(table, y, l2, {}, wave, one);
  CHECK((best.members.size() > 1 && best.folds > 1 && best.metric == "RMSE" && best.loss > 0 &&
         best.stop == sp::Stop::cancelled && best.out_of_fold().rows() == 120));
  const sp::AutoFit copy{best.model, {}, 1, "a", 2, {3}, sp::Stop::finished, Warnings(4)};
  CHECK((copy.folds == 1 && copy.metric == "a" && copy.loss == 2 &&
         copy.out_of_fold_values[0] == 3 && copy.warnings.size() == 4));
  static_assert(requires { sp::auto_train(X, y, l2); });
  CHECK(sp::with_derived_columns(table, y, l2, {}, {}, one).rows() == 120);
  CHECK(sp::with_derived_columns(X, y, l2).rows() == 120);

  const sp::Dataset data(sp::MatrixView::of_columns(X.data(), 120, 2, 120), y);
  CHECK(sp::random_holdout(data).held_out == sp::random_holdout(data, 0.2, 0).held_out);
  CHECK(sp::stratified_holdout(data).held_out == sp::stratified_holdout(data, 0.2, 0).held_out);
  const std::vector<sp::Fold> folds = sp::random_folds(data, 2);
  const sp::CrossValidation cv = sp::cross_validate(data, l2, brief, folds);
  CHECK(sp::refit(data, l2, brief, cv, {}, one).model.rounds() == cv.best_rounds);
  CHECK(sp::out_of_fold(data, folds, cv, one).rows() == 120);
  CHECK(sp::Booster(data, l2).warnings().empty());

  const sp::Fit fit = sp::train(data, sp::interval_loss(0.5), brief);
  CHECK(sp::Fit{fit.model, {}, 0, {}, Warnings(1)}.warnings.size() == 1);
  const Texts bounds{"prediction", "lower", "upper"};
  CHECK(sp::train_interval(data, {0.5}, brief, {}, one).model.output_names() == bounds);
  CHECK(sp::calibrate_interval(fit.model, {X, y}, 0.5, one).forest() ==
        sp::calibrate_interval_from_scores(fit.model, fit.model.predict(X), y, 0.5).forest());
  const sp::LabelledRows rows{X, y, {}, Doubles{1}, Doubles{2}};
  CHECK((rows.offsets.span()[0] == 1 && rows.group_sizes.span()[0] == 2));

  const Eigen::MatrixXd lives = sp::survival_labels(y, Doubles(120, 1));
  const sp::Aft aft(sp::AftDistribution::normal, 1);
  CHECK((aft.name() == sp::Aft{}.name() && aft.metric().scale() == 1));
  for (const sp::AnyLoss& loss : {sp::AnyLoss(aft), sp::AnyLoss(sp::Cox{})}) {
    CHECK(loss.accepts_row(Doubles{1, 1}));
    CHECK(sp::train(sp::Dataset(X, lives), loss, brief).model.link() == sp::Link::exp);
  }
  CHECK(sp::Quantiles{0.1, 0.9}.outputs() == sp::Quantiles(Doubles{0.1, 0.9}).outputs());
  CHECK(sp::make_loss(sp::loss_kind("softmax"), {}, 3).outputs() == 3);
  CHECK(sp::loss_kind(sp::make_loss(K::cox).name()) == sp::loss_kind(name(K::cox)));
  const std::vector<std::pair<std::string_view, sp::Metric>> metrics{
      {"r2", sp::RSquared{}},
      {"mape", sp::Mape{}},
      {"f1", sp::F1{}},
      {"coverage", sp::Coverage{}},
      {"width", sp::IntervalWidth{}},
      {"pinball", sp::MeanPinballError({0.1, 0.9})},
      {"aft", sp::AftLogLoss{}},
      {"cox", sp::CoxLogLoss{}},
      {"concordance", sp::Concordance(sp::SurvivalScore::time)}};
  for (const auto& [name, metric] : metrics) {
    const std::optional<sp::Metric> made = sp::make_metric(name);
    CHECK((made && made->name() == metric.name()));
    CHECK(sp::metric_names.find(name) != std::string_view::npos);
  }

  const sp::Shards alone;
  alone.together([&] { alone.require_same(1, "a number"); });
  alone.refuse_several("nothing");
  CHECK((!alone.are_several() && alone.count() == 1 && alone.own() == 0 && alone.sum(2) == 2 &&
         alone.max(3) == 3 && alone.place(4).total == 4 && alone.place(4).first == 0 &&
         alone.join(Sizes{5}) == Sizes{5} && alone.gather("a") == Texts{"a"}));
  CHECK(sp::available_threads() > 0);
}

TEST_CASE("a model is served and explained as in release 1.1", "[compatibility]") {
  const Houses houses;
  const Doubles& y = houses.y;
  const sp::Columns& table = houses.table;
  const Eigen::MatrixXd& X = houses.X;
  const sp::Model model = sp::train(sp::Dataset(table, y), sp::SquaredError{}, {.rounds = 2}).model;
  CHECK((model.origin().method == M::boosting && model.warnings().empty() &&
         model.with_category_labels({}).schema() == model.schema()));
  CHECK(name(model.origin().library) == "spinney");

  const sp::ModelInputs inputs = model.inputs();
  inputs.check_labels();
  CHECK((*inputs.schema == model.schema() && !inputs.imported && inputs.doubts.empty() &&
         inputs.complete_features.size() <= 2 && !inputs.rules().decimal_comma));
  const sp::InputTally tally{{{1, {0, 2, "yew"}}}};
  CHECK((tally.features.at(1).missing == 0 && tally.features.at(1).unknown == 2 &&
         tally.features.at(1).example == "yew"));
  CHECK(inputs.warnings(tally) == sp::unknown_category_warnings(tally, model.schema()));
  const sp::InputMatrix input = table.read(inputs);
  CHECK((input.X == X && input.warnings.empty()));
  CHECK(table.complete_features(table.spellings()) == Sizes{0, 1});
  CHECK(sp::Columns().add_coded("town", Doubles{0, -1}, Texts{"oak"}).rows() == 2);
  sp::DatasetOptions described;
  sp::describe_features(model.schema(), described);
  CHECK(described.feature_names == Texts{"size", "town"});

  sp::NamedRow row(inputs, {});
  const sp::NamedRow::Handle size = row.handle("size");
  row.set(size, "3").set("town", nullptr).clear().set(size, 1).set("town", "ash").set("age", 4);
  CHECK((size && row.unknown_names() == 1 && row.unknown_categories() == 0 &&
         row.warnings().size() == 1));
  sp::Explainer explainer(model);
  CHECK(explainer.shap_values(row.values())[0] == sp::shap_values(model, X)(0, 0));
  CHECK(explainer.shap_values(std::array{1.0F, 0.0F}).size() == 3);
  CHECK(sp::audit_gain(model, {X, y}, sp::AnyLoss(sp::SquaredError{})).derived.empty());
  const sp::ReportOptions report{.metric = sp::Mae{}, .train_options = {}, .warnings = {}};
  CHECK(sp::html_report(model, {X, y}, report).find("MAE") != std::string::npos);

  const test::TemporaryFolder folder;
  sp::save_onnx(model, folder / "model");
  CHECK(test::read_file(folder / "model").size() == sp::onnx_bytes(model).size());
  sp::save_file(folder / "model", "text");
  CHECK(test::read_file(folder / "model") == "text");
  static_assert(std::same_as<decltype(sp::onnx_warnings(model)), Warnings>);
  static_assert(std::same_as<decltype(model.conversion_warnings(sp::Format::lightgbm)), Warnings>);
  CHECK(sp::load_any_model(model.to_bytes()).forest() == model.forest());
}

TEST_CASE("text is read as in release 1.1", "[compatibility]") {
  const Texts towns{"oak", " ash", "oak"};
  CHECK(sp::distinct_labels(towns, {}).size() == 2);
  CHECK(sp::LabelIndex(towns, {}).find("ash") == 1);
  CHECK(sp::notation_of(Texts{"09:45"}) == sp::Notation::time);
  sp::Feature town = sp::text_feature("town", towns);
  sp::add_categories(town, {"yew"});
  const sp::Reading yew = sp::FeatureReader(town).read("yew");
  CHECK((yew.kind == Kind::value && yew.value == 2));
  CHECK(sp::FeatureReader(town, {}).read(7.0).kind == Kind::unknown);

  const sp::FeatureNames names(std::span(&town, 1), false);
  const std::optional<sp::FeatureNames::Match> match = names.find("town");
  CHECK((match && match->feature == 0 && match->distance == 0));
  const Texts header{"size", "town"};
  CHECK((!names.go_by_order(header) && names.columns_in(header)[0] == 1 &&
         names.name_in(header, 0) == "town"));

  namespace spelling = sp::spelling;
  CHECK((spelling::trimmed(" a ") == "a" && spelling::is_usual_mark("NA") &&
         spelling::truth("True") == 1 && spelling::number("1,5", true) == 1.5 &&
         spelling::quantity("false") == 0 && spelling::is_padded("007") &&
         spelling::meaning("1.0") == spelling::Meaning(1.0) && spelling::is_missing("?") &&
         !spelling::is_listed_mark("?", {}) && !spelling::is_listed_mark(1.0, {})));
}

}  // namespace release_1_1
