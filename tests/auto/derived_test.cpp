#include <Eigen/Cholesky>
#include <spinney/fit/derive/deriver.hpp>
#include <spinney/spinney.hpp>

#include "auto/shops.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/heap.hpp"
#include "support/isas.hpp"
#include "support/sparse.hpp"

namespace test {
namespace {

/// Every column that a training on parts 0 to 3 sees, where row i is in part i % 5.
Eigen::MatrixXd seen_with(const Table& table, const Eigen::VectorXd& y, const AnyLoss& loss) {
  const detail::Objective objective(loss, Dataset(table.X, y, table.options), {});
  detail::Parts parts{5};
  for (std::size_t i = 0; i < objective.data().rows(); ++i) {
    parts.of_row.push_back(i % 5);
    parts.copies.push_back(i);
  }
  detail::Workers workers({});
  const detail::Deriver deriver(table.X, objective, {}, parts, std::array{detail::PartSet{15}},
                                workers);
  const std::vector<double> values = deriver.matrix(0, detail::rows_in({0, deriver.columns()}));
  const auto all = Eigen::MatrixXd::Map(values.data(), y.size(), std::ssize(values) / y.size());
  return all.array().isNaN().select(0, all);
}

Eigen::VectorXd derived_column(const Forest& forest, const Eigen::MatrixXd& X,
                               std::string_view name) {
  Eigen::MatrixXd wide(X.rows(), forest.columns());
  wide.leftCols(X.cols()) = X;
  detail::derive_columns(forest.derived, X.cols(), wide.data(), X.rows(), X.rows());
  const auto found = std::ranges::find(forest.derived, name, &DerivedColumn::name);
  REQUIRE(found != forest.derived.end());
  return wide.col(X.cols() + (found - forest.derived.begin()));
}

}  // namespace

TEST_CASE("a label reaches neither its own row nor, if it is held out, any row", "[auto]") {
  const Table table = shops(1, 600);
  for (const AnyLoss& loss :
       std::vector<AnyLoss>{SquaredError{}, Quantile{0.3}, Poisson{}, Softmax{3}}) {
    CAPTURE(loss.name());
    const Eigen::VectorXd y = table.classes(3);
    const Eigen::MatrixXd before = seen_with(table, y, loss);
    const auto after_changing = [&](int row) {
      Eigen::VectorXd changed = y;
      changed[row] = y[row] == 0 ? 2 : 0;
      return seen_with(table, changed, loss);
    };
    CHECK((after_changing(9) == before));
    const Eigen::MatrixXd after = after_changing(7);
    CHECK((after.row(7) == before.row(7)));
    CHECK((after.row(8) != before.row(8)));
  }
}

TEST_CASE("the linear score is the ridge solution, and a statistic a shrunken mean", "[auto]") {
  const Table table = shops(2, 2000);
  const Eigen::MatrixXd numbers = table.X.leftCols(2);
  const Forest forest =
      forest_of(with_derived_columns(numbers, table.y, SquaredError{}), SquaredError{}, {1});
  Eigen::MatrixXd Z(2000, 3);
  Z << derived_column(forest, numbers, "standard(f0)"),
      derived_column(forest, numbers, "standard(f1)"), Eigen::VectorXd::Ones(2000);
  Eigen::Matrix3d gram = Z.transpose().lazyProduct(Z);
  gram.diagonal() += Eigen::Vector3d{0.5, 0.5, 0};
  const Eigen::Vector3d solution = gram.llt().solve(Z.transpose().lazyProduct(table.y));
  CHECK((derived_column(forest, numbers, "linear score") - Z.lazyProduct(solution))
            .cwiseAbs()
            .maxCoeff() < 1e-9);
  const Eigen::VectorXd first = derived_column(forest, numbers, "component 1");
  CHECK(std::abs(first.cwiseProduct(derived_column(forest, numbers, "component 2")).sum()) < 1e-6);
  CHECK(first.squaredNorm() > 1.9 * 2000);

  const Forest whole = forest_of(
      with_derived_columns(table.X, table.y, SquaredError{}, table.options), SquaredError{}, {1});
  const Eigen::ArrayXd in_shop = (table.X.col(2).array() == table.X(0, 2)).cast<double>();
  const double mean = (in_shop * (table.y.array() - table.y.mean())).sum() / in_shop.sum();
  CHECK(derived_column(whole, table.X, "count(shop)")[0] == in_shop.sum());
  const double kept = derived_column(whole, table.X, "mean(shop)")[0] / mean;
  CHECK((kept > 0.9 && kept < 1));
}

TEST_CASE("plain training takes derived columns, and its model takes raw rows", "[auto]") {
  const Table table = shops(3, 900);
  const Table later = shops(4, 300);
  const Dataset data = with_derived_columns(table.X, table.y, SquaredError{}, table.options);
  const TrainOptions options{.rounds = 30, .learning_rate = 0.2, .tree = {.max_leaves = 8}};
  const TemporaryFolder folder;
  const Monitor monitor{.validation = data.with_rows(sparse_copy(later.X), later.y),
                        .checkpoint = {folder / "saved"}};
  (void)train(data, SquaredError{}, {.rounds = 5, .learning_rate = 0.2, .tree = options.tree},
              monitor);
  const Fit fit = train(data, SquaredError{}, options, monitor);
  CHECK(fit.warnings.empty());
  CHECK((fit.model.forest() == forest_of(data, SquaredError{}, options)));
  const Dataset raw(table.X, table.y, table.options);
  CHECK((fit.model.schema() == raw.schema()));
  const Eigen::MatrixXd predicted = fit.model.predict(later.X);
  CHECK(evaluate(Rmse{}, predicted, later.y) == fit.history[0].values.back());
  CHECK(fit.history[0].values.back() <
        0.7 *
            evaluate(Rmse{}, train(raw, SquaredError{}, options).model.predict(later.X), later.y));

  const Model loaded = Model::from_bytes(fit.model.to_bytes());
  for (const Isa isa : supported_isas())
    CHECK((loaded.predict(later.X, {}, {.isa = isa}) == predicted));
  CHECK((loaded.predict(sparse_copy(later.X)) == predicted));
  const Eigen::VectorXd row = later.X.row(5);
  double out = 0;
  const HeapWatch heap;
  loaded.predict_row(std::span(row.data(), row.size()), std::span(&out, 1));
  CHECK(heap.allocations() == 0);
  CHECK(out == predicted(5));

  DatasetOptions more = table.options;
  more.start_from = loaded;
  const Model continued = train(Dataset(later.X, later.y, more), SquaredError{}, {2}).model;
  CHECK((continued.predict(later.X, {.rounds = 30}) == predicted));
}

TEST_CASE("what derived columns would break is refused", "[auto]") {
  Table table = shops(5, 200);
  const Dataset data = with_derived_columns(table.X, table.y, SquaredError{}, table.options);
  constexpr auto code = ErrorCode::invalid_option;
  check_error(code, {"fitted to all its labels"},
              [&] { return cross_validate(data, SquaredError{}, {}, random_folds(data)); });
  const TrainOptions rising{.rounds = 1, .constraints = {.increasing = {1}}};
  check_error(code, {"column 1 (cost)", "left_alone"},
              [&] { return train(data, SquaredError{}, rising); });
  check_error(code, {"interactions"}, [&] {
    return train(data, SquaredError{}, {.constraints = {.interactions = {{0}}}});
  });
  CHECK(train(with_derived_columns(table.X, table.y, SquaredError{}, table.options,
                                   {.left_alone = {1}}),
              SquaredError{}, rising)
            .model.rounds() == 1);
  table.options.sparse_indices = {0, 1, 2, 7};
  check_error(code, {"sparse_indices"}, [&] {
    return with_derived_columns(table.X, table.y, SquaredError{}, table.options);
  });
}

}  // namespace test
