#include <Eigen/SparseCore>

#include "support/catch.hpp"
#include "support/internals.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

using RowsOfFloats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Matrix>
Forest forest_from(const Matrix& X, const Table& table) {
  return forest_of(Dataset(X, table.y, table.options), SquaredError{},
                   {.rounds = 4, .tree = {.min_rows = 3}});
}

}  // namespace

TEST_CASE("every form of the same table gives the same model", "[fit]") {
  Table table = random_table(
      1, GENERATE(Shape{3000, 20, 0}, Shape{3000, 10, 200}, Shape{2500, 0, 150}, Shape{40, 10, 5}));
  if (GENERATE(false, true)) table.options.weights = table.classes(3);  // some are 0
  const Forest expected = forest_from(table.X, table);
  REQUIRE(!expected.trees[0].nodes.empty());

  const RowsOfFloats floats = table.X.cast<float>();
  CHECK((forest_from(floats, table) == expected));
  CHECK((forest_from(RowsOfFloats::Map(floats.data(), floats.rows(), floats.cols()), table) ==
         expected));
  Eigen::MatrixXd framed = Eigen::MatrixXd::Constant(table.X.rows() + 3, table.X.cols() + 2, -9);
  auto inside = framed.block(2, 1, table.X.rows(), table.X.cols());
  inside = table.X;
  CHECK((forest_from(inside, table) == expected));
  CHECK((forest_from(table.X * 1.0, table) == expected));

  Eigen::SparseMatrix<double> by_columns = sparse_copy(table.X);
  CHECK((forest_from(by_columns, table) == expected));
  by_columns.makeCompressed();
  CHECK((forest_from(by_columns, table) == expected));
  CHECK((forest_from(Eigen::SparseMatrix<float, Eigen::RowMajor>(by_columns.cast<float>()),
                     table) == expected));
}

TEST_CASE("a table larger than the sample for its bins gives one model, dense or sparse", "[fit]") {
  const Table table = random_table(2, {210'000, 6, 2});
  CHECK((forest_from(sparse_copy(table.X), table) == forest_from(table.X, table)));
}

TEST_CASE("the input is read in place", "[fit]") {
  const Eigen::MatrixXd X = random_table(1, {50, 10}).X;
  const RowsOfFloats floats = X.cast<float>();
  const auto first_address = [](const MatrixView& view) {
    const void* address = nullptr;
    view.with_dense([&](const auto& table) { address = table.address(0, 0); });
    return address;
  };
  CHECK(first_address(floats) == floats.data());
  CHECK(first_address(X.block(3, 2, 10, 4)) == &X(3, 2));
  CHECK(first_address(X.transpose()) == X.data());
}

TEST_CASE("a sparse matrix is read alike in either order, and with any type of index", "[fit]") {
  Random random(1);
  Eigen::MatrixXd X(700, 9);
  for (double& x : X.reshaped()) x = random.one_of({0.0, 0.0, 1.5, -2.0});
  const auto check = [&]<class Sparse>(const Sparse& sparse) {
    Eigen::MatrixXd read(X.rows() - 5, X.cols());
    MatrixView(sparse).read(detail::rows_in({5, 700}), {0, detail::to_size(X.cols())}, 0,
                            read.data(), 695);
    CHECK((read == X.bottomRows(695)));
  };
  check(Eigen::SparseMatrix<float, Eigen::RowMajor>(X.cast<float>().sparseView()));
  check(Eigen::SparseMatrix<double, Eigen::RowMajor, short>(X.sparseView()));
  check(Eigen::SparseMatrix<float, Eigen::ColMajor, long long>(X.cast<float>().sparseView()));
}

TEST_CASE("doubles are never narrowed", "[fit]") {
  Eigen::VectorXd stamps(100);
  Eigen::VectorXd y(100);
  for (int i = 0; i < 100; ++i) stamps[i] = 1700000000000 + (y[i] = i % 2);
  const Model model = train(Dataset(stamps, y), BinaryLogLoss{}).model;
  CHECK((model.predict_class(stamps).cast<double>() == y));
}

TEST_CASE("more than 255 bins can be asked for, and are used", "[fit]") {
  constexpr int values = 3000;
  Eigen::VectorXd x(3 * values);
  for (int i = 0; i < x.size(); ++i) x[i] = i % values;
  const Eigen::VectorXd y = (x.array() > 1234).cast<double>();
  const auto threshold_with = [&](int bins) {
    const Dataset data(x, y, {.max_bins = bins});
    CHECK(data.bins()[0].size() == static_cast<unsigned>(std::min(bins, values)));
    return forest_of(data, SquaredError{}, {.rounds = 1}).trees[0].nodes[0].threshold;
  };
  CHECK(threshold_with(65535) == Approx(1234.5));
  CHECK(threshold_with(257) != Approx(1234.5));
}

TEST_CASE("the layout follows the shape of the data", "[fit]") {
  const Table mixed = random_table(1, {9000, 20});
  const Dataset few_valued(mixed.X, mixed.y, mixed.options);
  const detail::Layout& layout = detail::contents_of(few_valued).store.layout();
  CHECK(layout.slots.size() == 18);  // not the constant columns
  CHECK(layout.columns.size() < 12);
  CHECK_FALSE(has_storage(few_valued, detail::Storage::lists));

  const Table rare = random_table(1, {2000, 0, 300});
  CHECK(detail::contents_of(Dataset(rare.X, rare.y)).store.layout().updates < 10);
}

TEST_CASE("names and labels travel to the model", "[fit]") {
  const Eigen::Matrix2d X{{0.5, 1}, {1.5, 0}};
  const Dataset data(X, {0, 1},
                     {.feature_names = {"size", "colour"},
                      .categories = {{1, {"red", "blue"}}},
                      .class_labels = {"no", "yes"}});
  const Schema expected{{{"size"}, {"colour", true, {"red", "blue"}}}, {"no", "yes"}};
  CHECK((train(data, BinaryLogLoss{}).model.schema() == expected));
  CHECK(data.with_rows(X, {1, 1}).schema() == data.schema());
}

}  // namespace test
