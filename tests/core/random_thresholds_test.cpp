#include <set>
#include <spinney/train.hpp>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("a lot picks each cut that leaves enough rows, and that cut's true gain", "[core]") {
  std::vector<Sums> bins(9);
  for (int b = 1; b < 8; ++b) bins[b] = {b * b - 20.0, 2, b == 4 ? 0 : 2};
  bins[4] = {};
  SplitFinder finder({.min_rows = 3, .random_thresholds = true});
  std::multiset<std::size_t> cuts;
  for (std::uint64_t lot = 0; lot < 8; ++lot) {
    const Split split = finder.numeric(bins, {}, {}, Trend::any, lot);
    cuts.insert(split.last_left_bin);
    const auto after = bins.begin() + split.last_left_bin + 1;
    const Sums left = std::accumulate(bins.begin(), after, Sums{});
    CHECK((split.left == left));
    CHECK(split.gain == LeafSolver{}.gain(left, std::accumulate(after, bins.end(), Sums{})));
  }
  CHECK((cuts == std::multiset<std::size_t>{2, 2, 3, 3, 4, 4, 5, 5}));
}

TEST_CASE("at a random cut, missing values still take their best side, or stand alone", "[core]") {
  SplitFinder finder({.min_rows = 1, .random_thresholds = true});
  const std::vector<Sums> two{{-9, 3, 3}, {9, 3, 3}};
  CHECK(finder.numeric(two, {-3, 1, 1}).missing_left);
  CHECK(!finder.numeric(two, {3, 1, 1}).missing_left);
  for (const std::vector<Sums>& bins : {std::vector<Sums>{{-9, 3, 3}}, {{}, {-9, 3, 3}, {}}}) {
    const Split alone = finder.numeric(bins, {9, 3, 3});
    CHECK((alone && alone.last_left_bin == bins.size() - 1 && !alone.missing_left));
  }
}

TEST_CASE("a lot picks one set of categories", "[core]") {
  const int count = GENERATE(3, 6);
  std::vector<Sums> bins(count);
  for (int b = 0; b < count; ++b) bins[b] = {1000.0 * b * b - 3000, 100, 100};
  SplitFinder finder({.random_thresholds = true});
  std::set<std::vector<std::size_t>> sets;
  for (std::uint64_t lot = 0; lot < 12; ++lot)
    sets.insert(finder.categorical(bins, {}, {}, lot).left_bins);
  using Sets = decltype(sets);
  CHECK((sets == (count == 3 ? Sets{{0}, {1}, {2}}
                             : Sets{{0}, {0, 1}, {0, 1, 2}, {5}, {4, 5}, {3, 4, 5}})));
}

TEST_CASE("random thresholds follow the seed, and fit a smooth slope better than the best ones",
          "[core]") {
  Random random(1);
  Eigen::MatrixXd X(2400, 3);
  for (double& x : X.reshaped()) x = random.unit();
  const Eigen::VectorXd truth = X.rowwise().sum();
  Eigen::VectorXd y = truth.head(400);
  for (double& label : y) label += 0.3 * random.signed_unit();
  const Dataset data(X.topRows(400), y);
  const auto fit = [&](bool at_random, std::uint64_t seed) {
    return train(data, SquaredError{},
                 {.tree = {.random_thresholds = at_random}, .sampling = {.seed = seed}})
        .model;
  };
  const auto error = [&](const Model& model) {
    return evaluate(Rmse{}, model.predict(X.bottomRows(2000)), truth.tail(2000));
  };
  CHECK((fit(true, 1).to_bytes() == fit(true, 1).to_bytes()));
  CHECK((fit(true, 1).to_bytes() != fit(true, 2).to_bytes()));
  CHECK(error(fit(true, 1)) < error(fit(false, 1)));
}

}  // namespace test
