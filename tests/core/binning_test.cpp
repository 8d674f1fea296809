#include <Eigen/SparseCore>
#include <cmath>
#include <limits>
#include <map>
#include <spinney/core/bins/bin_lookup.hpp>
#include <spinney/core/bins/choose_bins.hpp>
#include <spinney/core/bins/sample_bins.hpp>
#include <spinney/train.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/isas.hpp"
#include "support/random.hpp"

namespace test {
namespace {

FeatureBins bins_of(const std::vector<double>& column, detail::BinLimits limits = {255, 3},
                    bool categorical = false) {
  return detail::choose_bins(detail::ValueCounter().count(std::span(column), 0), categorical,
                             limits);
}

/// Awkward values, with about `distinct` of the ordinary ones.
std::vector<double> awkward_column(Random& random, int rows, int distinct) {
  constexpr double largest = std::numeric_limits<double>::max();
  const double scale = random.one_of({1.0, 1e-300, 1e12, 1e300});
  const double power = random.one_of({1, 7});
  std::vector<double> column(rows);
  for (double& x : column) {
    x = std::pow(random.below(distinct) * 2.0 / distinct - 1, power) * scale;
    if (random.chance(0.05)) {
      x = random.one_of({0.0, -0.0, math::nan, -math::nan, math::infinity, -math::infinity, largest,
                         -largest, 5e-324});
    }
  }
  return column;
}

std::vector<int> rows_by_bin(const FeatureBins& bins, const std::vector<double>& column) {
  std::vector<int> rows(bins.size());
  for (const double x : column) ++rows[bins.bin_of(x)];
  return rows;
}

}  // namespace

/// Small whole numbers, and perhaps a last value that is not one.
static void make_whole(std::vector<double>& column, Random& random) {
  const int limit = random.one_of({2, 200, 1024});
  for (double& x : column) x = random.below(limit);
  column.back() = random.one_of({0.0, -0.0, 1.0, 1024.0, math::nan});
}

TEST_CASE("counting values agrees with a map", "[core]") {
  detail::ValueCounter counter(best_isa());
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const int rows = random.one_of({1, 100, 9000});
    auto column = awkward_column(random, rows, random.one_of({3, 500, 1'000'000}));
    if (seed % 2 == 1) make_whole(column, random);
    for (double& x : column) {
      if (seed % 4 == 3 && !math::is_nan(x)) x = random.below(seed < 20 ? 16'384 : 16'400);
    }
    const std::size_t zeros = random.one_of({0, 11});
    std::map<double, std::size_t> rows_of;
    std::size_t missing = 0;
    if (zeros > 0) rows_of[0] = zeros;
    for (const double x : column) ++(math::is_nan(x) ? missing : rows_of[x]);
    std::vector<detail::ValueCount> expected;
    expected.reserve(rows_of.size());
    for (const auto& [value, count] : rows_of) expected.push_back({value, count});

    const detail::ValueCounts& counts = counter.count<double>(column, zeros);
    CHECK(counts.missing == missing);
    CHECK((counts.values == expected));
  }
}

TEST_CASE("with few values, a bin closes at three rows and ends midway to the next", "[core]") {
  const FeatureBins bins = bins_of({1, 2, 2, 4, 4, 4, 4, 6, 7, 9, 10});
  REQUIRE(bins.edges.size() == 3);
  CHECK(bins.edges[0] == Approx(3));
  CHECK(bins.edges[1] == Approx(5));
  CHECK(bins.edges[2] == Approx(9.5));
  CHECK(bins.bin_of(3) == 0);
  CHECK(bins.bin_of(3.000001) == 1);
  CHECK(bins.bin_of(math::nan) == bins.bin_of(0));
  CHECK(bins.common.bin == 1);
  CHECK(bins_of({1.7, 1.9}, {255, 1}).bin_of(1.8) == 0);
}

TEST_CASE("with many values, bins are quantiles and a heavy value has its own", "[core]") {
  std::vector<double> column(1900, 5000.5);
  for (int i = 0; i < 9900; ++i) column.push_back(i);
  const FeatureBins bins = bins_of(column, {100, 3});
  CHECK(bins.size() == 100);
  std::vector<int> rows = rows_by_bin(bins, column);
  CHECK(rows[bins.bin_of(5000.5)] <= 1900 + 50);
  rows.erase(rows.begin() + bins.bin_of(5000.5));
  CHECK(std::ranges::min(rows) >= 90);
  CHECK(std::ranges::max(rows) <= 110);
}

TEST_CASE("neighbouring values, however close or far, get an edge between them", "[core]") {
  constexpr double largest = std::numeric_limits<double>::max();
  for (const double low :
       {-math::infinity, -largest, -1.0, -5e-324, 0.0, 1700000000000.0, largest}) {
    for (const double high : {std::nextafter(low, math::infinity), math::infinity}) {
      CAPTURE(low, high);
      const double edge = detail::edge_between(low, high);
      CHECK((low <= edge && edge < high));
    }
  }
}

TEST_CASE("no bin is empty, and there are no more than asked for", "[core]") {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const auto column = awkward_column(random, 2000, random.one_of({3, 200, 100'000}));
    const std::size_t most = random.one_of({2, 3, 16, 255, 1000});
    const FeatureBins bins = bins_of(column, {most, 3});
    CHECK(bins.size() <= most);
    CHECK(std::ranges::min(rows_by_bin(bins, column)) > 0);
  }
}

TEST_CASE("rare categories share the bin of missing values", "[core]") {
  const FeatureBins bins = bins_of({7, 7, 7, 64, 64, 64, 0, 0, 0, 5, math::nan}, {255, 3}, true);
  CHECK(bins.codes == std::vector{0, 7, 64});
  CHECK(bins.bin_of(64) == 2);
  for (const double other : {5.0, 99.0, math::nan}) CHECK(bins.bin_of(other) == 3);
}

TEST_CASE("whole numbers are told from all others, in any lane", "[core]") {
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const auto limit = random.one_of<std::uint32_t>({1, 7, 1024, 1U << 31});
    std::vector<double> values(1 + random.below(20));
    for (double& x : values) x = random.one_of({0.0, -0.0, limit - 1.0, math::nan});
    values[random.below(static_cast<int>(values.size()))] = random.one_of(
        {0.0, 3.0, -1.0, 0.5, -1e-300, 1e-300, 1.0 * limit, 0x1p52, math::infinity, -math::nan});
    std::vector<std::uint32_t> expected(values.size());
    bool are_whole = true;
    for (std::size_t i = 0; i < values.size(); ++i)
      are_whole &= detail::as_whole_number(values[i], limit, expected[i]);
    for (const Isa isa : supported_isas()) {
      std::vector<std::uint32_t> numbers(values.size());
      REQUIRE(detail::as_whole_numbers<double>(isa, values, limit, numbers.data()) == are_whole);
      if (are_whole) REQUIRE((numbers == expected));
    }
  }
}

TEST_CASE("one missing value is seen in any column, whichever way the matrix lies", "[core]") {
  detail::Workers workers({.threads = 1});
  for (int column = 0; column < 7; ++column) {
    Eigen::MatrixXf X = Eigen::MatrixXf::Constant(300, 7, math::infinity);
    X(43 * column, column) = math::nan;
    const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows = X;
    std::vector<std::uint8_t> expected(7);
    expected[column] = 1;
    for (const MatrixView& view : {MatrixView(X), MatrixView(by_rows)}) {
      std::vector<std::uint8_t> has_missing;
      detail::mark_missing(view, 0, has_missing, workers);
      CHECK((has_missing == expected));
    }
  }
}

TEST_CASE("the fast lookup finds the plain search's bin", "[core]") {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const bool categorical = seed % 4 == 0;
    std::vector<double> values = awkward_column(random, 1500, random.one_of({2, 50, 100'000}));
    for (double& x : values) {
      if (categorical && !math::is_nan(x))
        x = random.below(random.one_of({5, 300, seed % 8 == 0 ? 1 << 24 : 9000}));
    }
    if (seed % 3 == 0) make_whole(values, random);
    const FeatureBins bins =
        bins_of(values, {random.one_of<std::size_t>({4, 255, 400}), 1}, categorical);
    for (int x = 0; x < 1024 && seed % 3 == 0; ++x) values.push_back(x);
    for (const double edge : seed % 6 == 3 ? std::vector<double>{} : bins.edges) {
      values.insert(values.end(), {edge, std::nextafter(edge, math::infinity),
                                   std::nextafter(edge, -math::infinity)});
    }
    std::vector<std::uint32_t> expected(values.size());
    std::ranges::transform(values, expected.begin(), [&](double x) { return bins.bin_of(x); });
    values.resize(values.size() + detail::BinLookup::padding);
    for (const Isa isa : supported_isas()) {
      CAPTURE(seed, name(isa));
      std::vector<std::uint32_t> found(values.size());
      detail::BinLookup(bins, isa).find(values.data(), expected.size(), found.data());
      found.resize(expected.size());
      CHECK((found == expected));
    }
  }
}

TEST_CASE("a long column's bins are even, and the same from dense and sparse input", "[core]") {
  Random random(5);
  Eigen::MatrixXd X(90'000, 1);
  for (double& x : X.reshaped()) x = random.chance(0.2) ? 0 : random.unit();
  const Eigen::VectorXd y = Eigen::VectorXd::Zero(X.rows());
  const FeatureBins bins = Dataset(X, y).bins()[0];
  CHECK((Dataset(Eigen::SparseMatrix<double>(X.sparseView()), y).bins()[0] == bins));
  REQUIRE(bins.edges.size() == 254);
  for (int b = 1; b < 254; ++b) CHECK(bins.edges[b] == Approx(b / 254.0).margin(0.015));
}

}  // namespace test
