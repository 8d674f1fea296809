// Every loss and option, by every way to train, with all that can be done to a model. Each pair
// works, or is refused by name; and training is refused before its first round.

#include <map>
#include <spinney/onnx.hpp>

#include "cluster/ranks.hpp"
#include "property/ways.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/isas.hpp"
#include "support/plain_scores.hpp"
#include "support/sparse.hpp"

namespace test {
namespace {

/// With no l2 and no cap a step may overflow, which no check could foresee.
void check_refusal(const Attempt& outcome, std::initializer_list<std::string_view> causes) {
  if (outcome.code == ErrorCode::not_finite) return;
  CAPTURE(outcome.message);
  REQUIRE(outcome.rounds == 0);
  REQUIRE(names_any(outcome.message, causes));
}

/// False if it is refused, which must be for one of the causes.
bool works(detail::Callback<void()> action, std::initializer_list<std::string_view> causes) try {
  action();
  return true;
} catch (const Error& error) {
  INFO(error.what());
  REQUIRE(names_any(error.what(), causes));
  return false;
}

void check_serving(const Model& model, const Eigen::MatrixXd& X, Isa isa) {
  const Model loaded = Model::from_bytes(model.to_bytes()).with_isa(isa);
  REQUIRE((loaded.forest() == model.forest()));
  REQUIRE((loaded.predict(X, {.raw = true}) == plain_scores(model.forest(), X, model.rounds())));
  const Eigen::MatrixXd batch = model.predict(X, {.offsets = 0});
  REQUIRE((loaded.predict(sparse_copy(X), {.offsets = 0}) == batch));
  const RowsOf<double> rows = X;
  Eigen::RowVectorXd out(model.outputs());
  for (int i = 0; i < X.rows(); ++i) {
    loaded.predict_row(std::span(&rows(i, 0), X.cols()), std::span(out.data(), out.size()),
                       {.offsets = 0});
    REQUIRE((out == batch.row(i)));
  }
}

void check_shap(const Model& model, const Eigen::MatrixXd& X) {
  const RowsOf<double> rows = X.topRows(std::min<Eigen::Index>(X.rows(), 3));
  const Eigen::MatrixXd raw = model.predict(rows, {.raw = true});
  const Eigen::MatrixXd values = shap_values(model, rows);
  Explainer explainer(model);
  for (int i = 0; i < rows.rows(); ++i) {
    const std::span<const double> alone = explainer.shap_values(std::span(&rows(i, 0), X.cols()));
    REQUIRE((Eigen::RowVectorXd::Map(alone.data(), std::ssize(alone)) == values.row(i)));
    for (int k = 0; k < model.outputs(); ++k) {
      const Eigen::RowVectorXd own = values.block(i, k * (X.cols() + 1), 1, X.cols() + 1);
      REQUIRE(std::abs(own.sum() - raw(i, k)) <= 1e-9 * (1 + own.cwiseAbs().sum()));
    }
  }
}

void check_decreasing(const Model& model, Eigen::MatrixXd X) {
  X.col(0).setConstant(-0.5);
  const Eigen::MatrixXd before = model.predict(X, {.raw = true});
  X.col(0).setConstant(0.5);
  REQUIRE((model.predict(X, {.raw = true}).array() <= before.array()).all());
}

bool exports_to_lightgbm(const Model& model, const Eigen::MatrixXd& X) {
  // LightGBM reads a tiny value as 0, so it cannot hold every tree on such data.
  if ((X.array() != 0 && X.array().abs() <= 1e-30).any()) return false;
  const auto round_trip = [&] {
    const Model exported = Model::from_bytes(model.to_bytes(Format::lightgbm));
    REQUIRE((exported.predict(X, {.offsets = 0})
                 .cwiseMax(model.forest().floor.value_or(-math::infinity)) ==
             model.predict(X, {.offsets = 0})));
  };
  return works(round_trip, {"derived columns", "calibrated interval", "no objective for", "floor"});
}

double summed_loss(const Trial& t, const Model& model) {
  const RowsOf<double> labels = t.y;
  RowsOf<double> scores = model.predict(t.X, {.raw = true});
  const std::span<const double> weights = t.data.weights.span();
  const std::span<const double> offsets = t.data.offsets.span();
  double total = 0;
  for (int i = 0; i < scores.rows(); ++i) {
    if (!offsets.empty()) scores.row(i).array() += offsets[i];
    if (!weights.empty() && weights[i] == 0) continue;
    total += (weights.empty() ? 1 : weights[i]) *
             detail::erased(t.loss).value(std::span(&scores(i, 0), scores.cols()),
                                          std::span(&labels(i, 0), labels.cols()));
  }
  return total;
}

bool is_audited(const Trial& t, const Model& model) {
  const auto audit = [&] {
    const LabelledRows rows{t.X, t.y, t.data.weights, t.data.offsets};
    const GainAudit found =
        t.way == Way::interval ? audit_gain(model, rows) : audit_gain(model, rows, t.loss);
    REQUIRE(found.trees.size() == model.trees().size());
    if (t.way != Way::interval)
      REQUIRE(found.final_loss == Approx(summed_loss(t, model)).margin(1e-9));
  };
  return works(audit, {"each row has by itself", "calibrated interval"});
}

bool resumes(const Trial& trial, const Attempt& unbroken) {
  if (trial.way == Way::automatic) return false;  // it has no such option
  const TemporaryFolder folder;
  REQUIRE(attempt(trial, trial.X, {.checkpoint = folder / "run", .cancel_after = 1}).rounds == 1);
  const Attempt resumed = attempt(trial, trial.X, {.checkpoint = folder / "run"});
  REQUIRE(resumed.rounds == unbroken.rounds - 1);
  REQUIRE((resumed.text() == unbroken.text()));
  return true;
}

bool continues(Trial trial, const Model& model, Way way) {
  trial.way = way;
  trial.data.start_from = model;
  const Attempt longer = attempt(trial, trial.X);
  if (!longer.model) {
    check_refusal(longer, {"start_from", "serves the built-in", "cannot hold", "group_sizes"});
    return false;
  }
  const int earlier = longer.model->rounds() - trial.options.rounds;
  REQUIRE(
      (longer.model->predict(trial.X, {earlier, true}) == model.predict(trial.X, {.raw = true})));
  return true;
}

/// The new leaves must pass all that the old ones did.
bool refits(const Trial& t, const Model& model, Isa isa) {
  const auto refit_on = [&](const MatrixView& X, const Execution& execution) {
    const LabelledRows rows{X, t.y, t.data.weights, t.data.offsets, t.data.group_sizes};
    return refit(model, rows,
                 t.way == Way::interval ? RefitOptions{} : RefitOptions{.loss = t.loss}, execution);
  };
  const auto check = [&] {
    const Model fresh = refit_on(t.X, {.threads = 1});
    REQUIRE((refit_on(sparse_copy(t.X), {.threads = 3, .isa = isa}).forest() == fresh.forest()));
    REQUIRE((fresh.predict_leaves(t.X) == model.predict_leaves(t.X)));
    check_serving(fresh, t.X, isa);
    check_shap(fresh, t.X);
    if (!t.options.constraints.decreasing.empty()) check_decreasing(fresh, t.X);
    exports_to_lightgbm(fresh, t.X);
    is_audited(t, fresh);
    continues(t, fresh, Way::plain);
  };
  return works(check, {"calibrated interval", "not finite"});
}

/// A rank's run of the rows, which keeps ranking groups whole.
Trial shard_of(Trial trial, const Cluster& cluster) {
  const std::span<const double> sizes = trial.data.group_sizes.span();
  const detail::Range own = detail::nth_share(cluster.rank(), cluster.size(),
                                              sizes.empty() ? trial.y.rows() : sizes.size());
  const auto rows_before = [&](std::size_t unit) {
    return static_cast<int>(sizes.empty()
                                ? static_cast<double>(unit)
                                : std::accumulate(sizes.data(), sizes.data() + unit, 0.0));
  };
  const int first = rows_before(own.begin);
  const int rows = rows_before(own.end) - first;
  const auto cut = [](Numbers& all, std::size_t from, std::size_t count) {
    if (all.span().empty()) return;
    all = std::vector<double>(all.span().data() + from, all.span().data() + from + count);
  };
  cut(trial.data.weights, first, rows);
  cut(trial.data.offsets, first, rows);
  cut(trial.data.group_sizes, own.begin, own.size());
  trial.X = trial.X.middleRows(first, rows).eval();
  trial.y = trial.y.middleRows(first, rows).eval();
  return trial;
}

}  // namespace

TEST_CASE("every way to train works with all else, or is refused by name", "[property]") {
  const std::vector<Isa> isas = supported_isas();
  std::map<std::string, int> worked;
  std::ptrdiff_t searched = 0;
  int within_budget = 0;
  for (int seed = 0; seed < trials(160); ++seed) {
    const Trial trial = random_trial(seed);
    CAPTURE(seed, trial.loss.name());
    const Attempt outcome = attempt(trial, trial.X);
    const Isa isa = isas[seed / 4 % isas.size()];
    const Attempt again = attempt(trial, sparse_copy(trial.X), {{.threads = 3, .isa = isa}});
    REQUIRE((again.text() == outcome.text()));
    if (!outcome.model) {
      check_refusal(outcome, {"serves the built-in losses", "at least 2 rows", "one label a row",
                              "too few rows to calibrate", "interactions cannot hold",
                              "group_sizes is for ranking", "no model fits"});
      continue;
    }

    const Model& model = *outcome.model;
    if (const std::size_t most = trial.automatic.max_bytes) {
      REQUIRE(model.to_bytes().size() <= most);
      within_budget += model.rounds() > 1 ? 1 : 0;
    }
    searched +=
        std::ranges::count(model.forest().derived, Derivation::product, &DerivedColumn::kind);
    check_serving(model, trial.X, isa);
    check_shap(model, trial.X);
    if (!trial.options.constraints.decreasing.empty()) check_decreasing(model, trial.X);
    ++worked[detail::concat("way ", seed % 4)];
    worked["checkpoints"] += resumes(trial, outcome) ? 1 : 0;
    worked["start_from"] += continues(trial, model, Way::plain) ? 1 : 0;
    continues(trial, model, static_cast<Way>(1 + seed / 4 % 3));
    if (seed % 3 == 1) worked["refit"] += refits(trial, model, isa) ? 1 : 0;
    worked["the audit"] += is_audited(trial, model) ? 1 : 0;
    worked["LightGBM"] += exports_to_lightgbm(model, trial.X) ? 1 : 0;
    worked["ONNX"] += works([&] { REQUIRE(!onnx_bytes(model).empty()); }, {"ONNX"}) ? 1 : 0;
  }
  CHECK((searched > 0 && within_budget > 0));
  REQUIRE(worked.size() == 10);
  for (const auto& [use, times] : worked) {
    INFO(use);
    CHECK(times >= trials(160) / 20);
  }
}

TEST_CASE("every way to train gives one process's model on ranks, or is refused", "[cluster]") {
  const int ranks = count_ranks(3);
  int same = 0;
  for (int seed = 0; seed < trials(80); ++seed) {
    const Trial trial = random_trial(seed);
    CAPTURE(seed, trial.loss.name());
    const Attempt alone = attempt(trial, trial.X);
    if (!alone.model) continue;
    const auto work = [&](const std::shared_ptr<Cluster>& cluster) {
      const Trial own = shard_of(trial, *cluster);
      const Attempt outcome = attempt(own, own.X, {{.threads = 1, .cluster = cluster}});
      return outcome.model || outcome.rounds == 0 ? outcome.text() : "it failed in training";
    };
    for (const std::string& text : on_ranks(ranks, work)) {
      INFO((text.size() < 300 ? text : "another model"));
      same += text == alone.text() ? 1 : 0;
      REQUIRE((text == alone.text() || names_any(text, {"takes no cluster", "across ranks"})));
    }
  }
  CHECK(same >= ranks * trials(15));
}

}  // namespace test
