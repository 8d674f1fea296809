#include <spinney/explain/source_shares.hpp>
#include <spinney/fit/derive/search/column_search.hpp>
#include <spinney/spinney.hpp>

#include "auto/plots.hpp"
#include "auto/waves.hpp"
#include "support/catch.hpp"
#include "support/isas.hpp"

namespace test {
namespace {

/// What a training on parts 0 to 3 finds, where row i is in part i % 5.
detail::SearchedColumns searched_in(const Table& table, const Eigen::VectorXd& y,
                                    const AnyLoss& loss, const DerivedOptions& options = {}) {
  const detail::Objective objective(loss, Dataset(table.X, y, table.options), {});
  detail::Parts parts{5};
  for (std::size_t i = 0; i < objective.data().rows(); ++i) {
    parts.of_row.push_back(i % 5);
    parts.copies.push_back(i);
  }
  const Execution execution{.threads = 1};
  detail::Workers workers(execution);
  const MatrixView X = table.X;
  const detail::Deriver deriver(X, objective, options, parts, std::array{detail::PartSet{15}},
                                workers);
  return detail::ColumnSearch(X, deriver, 15, {loss, execution, 0}).run();
}

bool has_column(std::span<const DerivedColumn> columns, Derivation kind,
                std::vector<std::uint32_t> sources) {
  return std::ranges::any_of(columns, [&](const DerivedColumn& column) {
    return column.kind == kind && std::ranges::is_permutation(column.sources, sources);
  });
}

}  // namespace

TEST_CASE("the search finds a product and a cross, and leaves columns alone", "[auto]") {
  const Table table = plots(1, 1000);
  const auto found = searched_in(table, table.y, SquaredError{}).derived;
  CHECK(has_column(found, Derivation::product, {0, 1}));
  CHECK(has_column(found, Derivation::lookup, {3, 4}));
  for (const DerivedColumn& column :
       searched_in(table, table.y, SquaredError{}, {.left_alone = {0, 3}}).derived)
    CHECK(std::ranges::none_of(column.sources, [](std::uint32_t j) { return j == 0 || j == 3; }));
}

TEST_CASE("the search finds a cross of three that no pair shows", "[auto]") {
  Random random(2);
  Table table{Eigen::MatrixXd::NullaryExpr(2000, 3, [&] { return random.below(6); }),
              Eigen::VectorXd(2000),
              {.categorical = {0, 1, 2}}};
  const Eigen::VectorXd effects = Eigen::VectorXd::NullaryExpr(216, [&] { return random.unit(); });
  for (int i = 0; i < 2000; ++i)
    table.y[i] = effects[static_cast<int>(table.X.row(i).dot(Eigen::RowVector3d{36, 6, 1}))];
  const detail::SearchedColumns found = searched_in(table, table.y, SquaredError{});
  const auto seen = Eigen::VectorXd::Map(found.values.data(), 2000);
  CHECK((seen.array() + table.y.mean() - table.y.array()).square().mean() < 0.01);  // of 0.083

  // The model's columns give the held-out rows what the training saw.
  Eigen::MatrixXd wide(2000, 3 + found.derived.size());
  wide.leftCols(3) = table.X;
  detail::derive_columns(found.derived_in_training, 3, wide.data(), 2000, 2000);
  for (int i = 4; i < 2000; i += 5) REQUIRE(wide(i, found.shown[0]) == seen[i]);

  // Only the cross of three has cells so small that their rows are counted too.
  const auto alike = (table.X.rowwise() - table.X.row(0)).rowwise().squaredNorm().array() == 0;
  CHECK(wide(0, found.shown.back()) == static_cast<double>(alike.count()));
}

TEST_CASE("a held-out label changes nothing that the search gives a training", "[auto]") {
  const Table table = plots(3, 600);
  for (const AnyLoss& loss :
       std::vector<AnyLoss>{SquaredError{}, Quantile{0.3}, Poisson{}, Softmax{3}}) {
    CAPTURE(loss.name());
    const Eigen::VectorXd y = table.classes(3);
    Eigen::VectorXd changed = y;
    for (int i = 4; i < 600; i += 5) changed[i] = y[(i + 5) % 600];
    const detail::SearchedColumns before = searched_in(table, y, loss);
    const detail::SearchedColumns after = searched_in(table, changed, loss);
    REQUIRE(!before.shown.empty());
    CHECK(after.values == before.values);
    CHECK(after.derived_in_training == before.derived_in_training);
  }
}

TEST_CASE("searched columns lower the loss, and live in the model", "[auto]") {
  Table table = plots(4, 600);
  table.X(7, 0) = math::nan;
  table.X(8, 1) = math::infinity;
  const Table later = plots(5, 500);
  const auto fit_on = [&](const Execution& execution) {
    return auto_train(table.X, table.y, SquaredError{}, table.options, for_waves(3, {}), execution);
  };
  const AutoFit fit = fit_on({.threads = 1, .isa = Isa::portable});
  CHECK(fit.model.to_bytes() == fit_on({.threads = 3}).model.to_bytes());
  REQUIRE(fit.members.at(2).name.starts_with("searched"));
  CHECK(fit.members[2].loss < 0.8 * std::min(fit.members[0].loss, fit.members[1].loss));

  const Model model = Model::from_bytes(fit.model.to_bytes());
  CHECK(has_column(model.forest().derived, Derivation::product, {0, 1}));
  const Eigen::MatrixXd predicted = model.predict(later.X);
  CHECK(evaluate(Rmse{}, predicted, later.y) < 1.1 * fit.loss);
  const Eigen::MatrixXd shares = shap_values(model, later.X.topRows(20));
  REQUIRE(shares.cols() == 6);
  CHECK(shares.rowwise().sum().isApprox(predicted.topRows(20)));
  CHECK(shares.col(2).cwiseAbs().sum() < 0.3 * shares.col(0).cwiseAbs().sum());
}

TEST_CASE("the search honours weights, offsets and constraints", "[auto]") {
  Table table = plots(8, 700);
  const Eigen::VectorXd exposure = 1 + 9 * table.X.col(2).array();
  Eigen::VectorXd counts = (exposure.array() * 20 * (table.y.array() / 2).exp()).round();
  table.options.offsets = exposure.array().log();
  table.options.weights =
      Eigen::VectorXd::NullaryExpr(700, [](Eigen::Index i) { return i < 100 ? 0 : 1 + i % 2; });
  const auto fit = [&] {
    return auto_train(table.X, counts, Poisson{}, table.options,
                      for_waves(2, {.constraints = {.decreasing = {2}}}));
  };
  const AutoFit rates = fit();
  CHECK(rates.members.at(2).weight >= 0.5);
  Eigen::MatrixXd idler = table.X;
  idler.col(2).array() += 0.3;
  const Eigen::VectorXd predicted = rates.model.predict(table.X, {.offsets = 0});
  CHECK((rates.model.predict(idler, {.offsets = 0}).array() <= predicted.array()).all());
  CHECK(predicted.dot(exposure) == Approx(counts.sum()).epsilon(0.05));
  counts.head(100).setZero();
  CHECK(fit().model.to_bytes() == rates.model.to_bytes());
}

TEST_CASE("a formula's SHAP value goes to the source that is unusual", "[auto]") {
  for (const DerivedColumn& column : {DerivedColumn{"", Derivation::sum, {0, 1}, {-2, 100, 5}},
                                      DerivedColumn{"", Derivation::product, {0, 1}, {100, 5}},
                                      DerivedColumn{"", Derivation::quotient, {0, 1}, {100, 5}}}) {
    std::array values{0.0, 0.0};
    detail::pass_to_sources(
        column, 3, [](std::size_t j) { return j == 0 ? 100.0 : 7.0; },
        [&](std::size_t j) -> double& { return values[j]; });
    CHECK((values[0] == 0 && values[1] == Approx(3)));
  }
}

TEST_CASE("a quotient does not tell -0 from 0", "[auto]") {
  std::array row{1.0, -0.0, 0.0};
  detail::derive_row(std::array{DerivedColumn{"", Derivation::quotient, {0, 1}, {1, 1}}}, 2,
                     row.data());
  CHECK(row[2] == math::infinity);
}

TEST_CASE("a search of noise claims nothing", "[auto]") {
  Table table = plots(6, 600);
  table.y = plots(7, 600).y;
  const AutoFit fit = auto_train(table.X, table.y, SquaredError{}, table.options);
  for (const AutoMember& member : fit.members) CHECK(member.loss > 0.995 * fit.loss);
  CHECK(fit.members.back().name == "constant");
}

}  // namespace test
