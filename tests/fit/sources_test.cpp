// Datasets from batches, from named columns and from other datasets.

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("batches of any size and kind give the whole matrix's model", "[fit]") {
  const int seed = GENERATE(0, 1, 2);
  // The largest has more rows than the bins are chosen from.
  Table table = seed == 0 ? random_table(0, {280'000, 6}) : table_of_every_storage(seed, 3000);
  if (seed != 1) table.options.weights = table.X.col(1);
  const Batches batches = [&](BatchSink& sink) {
    Random random(seed);
    for (Eigen::Index first = 0, size = 0; first < table.X.rows(); first += size) {
      size = std::min<Eigen::Index>(random.one_of({0, 1, 77, 1500}), table.X.rows() - first);
      const Eigen::MatrixXd rows = table.X.middleRows(first, size);
      random.chance(0.5) ? sink.add(rows) : sink.add(sparse_copy(rows));
    }
  };
  const Dataset whole(table.X, table.y, table.options);
  const Dataset batched(batches, table.y, table.options, {.threads = 3});
  CHECK(std::ranges::equal(whole.bins(), batched.bins()));
  const Forest first = forest_of(whole, SquaredError{}, {.rounds = 2});
  CHECK((forest_of(batched, SquaredError{}, {.rounds = 2}) == first));
  CHECK((forest_of(whole.with_rows(batches, table.y, {table.options.weights}), SquaredError{},
                   {.rounds = 2}) == first));
  table.options.start_from = Model(first);
  CHECK((forest_of(Dataset(batches, table.y, table.options), SquaredError{}, {.rounds = 1}) ==
         forest_of(whole, SquaredError{}, {.rounds = 3})));
}

TEST_CASE("rows read by tiles equal those read by columns", "[fit]") {
  const Eigen::MatrixXf by_column = Eigen::VectorXf::LinSpaced(120, 0, 119).reshaped(12, 10);
  const Eigen::Matrix<float, -1, -1, Eigen::RowMajor> by_row = by_column;
  const std::vector<detail::Row> rows{0, 2, 3, 5, 8, 9, 11};
  for (std::size_t count = 3; count <= rows.size(); ++count) {
    for (std::size_t end = 4; end <= 10; ++end) {
      const auto read = [&](const MatrixView& X) {
        std::vector<double> out(80, -1);
        X.read(std::span(rows).first(count), {1, end}, 0, out.data(), 8);
        return out;
      };
      CHECK(read(by_row) == read(by_column));
    }
  }
}

TEST_CASE("batches that do not add up are refused", "[fit]") {
  const auto check = [](const Batches& batches, std::initializer_list<std::string_view> parts) {
    check_error(ErrorCode::invalid_data, parts, [&] {
      return Dataset(batches, {1, 2, 3, 4}, {.categorical = {0}});
    });
  };
  const Eigen::MatrixXd two = Eigen::MatrixXd::Ones(2, 3);
  const auto of = [](const std::vector<Eigen::MatrixXd>& parts) -> Batches {
    return [parts](BatchSink& sink) {
      for (const Eigen::MatrixXd& part : parts) sink.add(part);
    };
  };
  check(of({}), {"0 rows", "4 labels"});
  check(of({two, two, two}), {"more rows than the 4 labels"});
  check(of({two, two.leftCols(2)}), {"3 features", "have 2"});
  check(of({two, -two}), {"row 2, column 0", "category -1"});
  bool spent = false;
  check([&](BatchSink& sink) { of(std::vector(std::exchange(spent, true) ? 0 : 2, two))(sink); },
        {"each call must give all the rows"});
}

TEST_CASE("absent entries can be missing, in the bins and in the model", "[fit]") {
  Table table = random_table(3, {1500, 10, 60});
  const auto sparse = sparse_copy(table.X);
  const Eigen::MatrixXd with_gaps = (table.X.array() == 0).select(math::nan, table.X);
  const Forest dense =
      forest_of(Dataset(with_gaps, table.y, table.options), SquaredError{}, {.rounds = 3});
  table.options.absent_is_missing = true;
  const Batches one = [&](BatchSink& sink) { sink.add(sparse); };
  for (const Dataset& data :
       {Dataset(sparse, table.y, table.options), Dataset(one, table.y, table.options)}) {
    const Model model = train(data, SquaredError{}, {.rounds = 3}).model;
    CHECK((model.forest().trees == dense.trees));
    CHECK((model.predict(sparse) == Model(dense).predict(with_gaps)));
  }
}

TEST_CASE("a subset keeps its rows' labels, weights, offsets and groups", "[fit]") {
  const Eigen::VectorXd x{{1, 2, 3, 4, 5}};
  const Dataset data(x, 10 * x, {.weights = {1, 0, 3, 4, 5}, .offsets = -x, .group_sizes = {3, 2}});
  const Dataset part = data.subset(std::vector<std::size_t>{4, 1, 2});
  CHECK(std::ranges::equal(part.targets().labels, std::vector{30, 50}));
  CHECK(std::ranges::equal(part.targets().weights, std::vector{3, 5}));
  CHECK(part.targets().groups() == 2);
  CHECK(part.input_row(1) == 4);
  const double start = (3 * 33 + 5 * 55) / 8.0;
  CHECK((Booster(part, SquaredError{}).scores() == Eigen::Vector2d{start - 3, start - 5}));
}

TEST_CASE("named columns give the schema, and are found by name afterwards", "[fit]") {
  Columns table;
  table.add_text("city", {"Oslo", "Lima", "", "Oslo", "Bern"}).add("age", {1, 2, 3, math::nan, 5});
  const Dataset data(table, {1, 2, 3, 4, 5}, {.weights = {1, 1, 1, 1, 0}, .min_rows_per_bin = 1});
  const Schema schema{{{"city", true, {"Lima", "Oslo"}}, {"age"}}};
  CHECK(data.schema() == schema);

  Columns other;
  other.add("age", std::vector{7, 8, 9}).add("id", {0, 1, 2});
  other.add_text("city", std::vector<std::string>{"Oslo", "Agra", "Lima"});
  const Eigen::MatrixXd X = other.matrix(schema);
  CHECK((X.array().isNaN().select(-1, X) == Eigen::MatrixXd{{1, 7}, {-1, 8}, {0, 9}}));
  CHECK(data.with_rows(other, {1, 2, 3}).rows() == 3);
  const Dataset later(other, {1, 2, 3}, {.start_from = train(data, SquaredError{}).model});
  CHECK(later.schema() == Schema{{{"city", true, {"Lima", "Oslo", "Agra"}}, {"age"}}});

  constexpr auto code = ErrorCode::invalid_data;
  check_error(code, {"two columns", "age"}, [&] { other.add("age", {1, 2, 3}); });
  check_error(code, {"\"x\" has 1 rows", "3"}, [&] { other.add("x", {1}); });
  check_error(code, {"no column \"city\""},
              [&] { return Columns().add("age", {1}).matrix(schema); });
  check_error(code, {"\"city\" must hold text"},
              [&] { return Columns().add("age", {1}).add("city", {1}).matrix(schema); });
}

}  // namespace test
