#include <set>
#include <spinney/spinney.hpp>
#include <vector>

#include "cluster/ranks.hpp"
#include "support/catch.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// For a table of copies, the original of each row: each comes one to five times, in any order.
std::vector<int> originals_of_copies(int originals, Random& random) {
  std::vector<int> rows;
  for (int i = 0; i < originals; ++i) rows.insert(rows.end(), 1 + random.below(5), i);
  for (int i = 1; i < std::ssize(rows); ++i) std::swap(rows[i], rows[random.below(i + 1)]);
  return rows;
}

bool parts_copies(const Fold& fold, const std::vector<int>& originals) {
  std::set<int> trained;
  for (const std::size_t row : fold.training) trained.insert(originals[row]);
  return std::ranges::any_of(fold.held_out,
                             [&](std::size_t row) { return trained.contains(originals[row]); });
}

}  // namespace

TEST_CASE("copies of a row are held out together, however the rows are dealt", "[fit]") {
  for (int seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Table table = random_table(seed, {40 + 50 * seed, 4 + seed, seed % 2 * 40});
    const std::vector<int> rows = originals_of_copies(static_cast<int>(table.y.size()), random);
    const Eigen::MatrixXd X = table.X(rows, Eigen::indexing::all);
    const Eigen::VectorXd y = table.classes(2)(rows);
    const Dataset data(X, y, table.options);
    std::vector<Fold> folds = random_folds(data, 3, seed);
    for (const Fold& fold : folds_for(data, BinaryLogLoss{}, 3, seed)) folds.push_back(fold);
    folds.push_back(holdout_for(data, BinaryLogLoss{}, 1.0 / 3, seed));
    folds.push_back(random_holdout(data, 1.0 / 3, seed));
    for (const Fold& fold : folds) {
      CHECK_FALSE(parts_copies(fold, rows));
      CHECK(3.0 * static_cast<double>(fold.held_out.size()) == Approx(y.size()).epsilon(0.3));
    }
    CHECK(random_holdout(Dataset(sparse_copy(X), y, table.options), 1.0 / 3, seed).held_out ==
          folds.back().held_out);
  }
}

TEST_CASE("rows that repeat by nature are dealt one by one", "[fit]") {
  Random random(1);
  Eigen::MatrixXd X(1000, 3);
  Eigen::VectorXd y(1000);
  std::vector<int> cells(1000);
  const auto is_parted = [&](int count, const auto& features, const auto& label) {
    for (int i = 0; i < 1000; ++i) {
      X.row(i) = features(cells[i] = i % count);
      y[i] = label(cells[i]);
    }
    return parts_copies(random_holdout(Dataset(X, y)), cells);
  };
  const auto parity = [](int cell) { return cell % 2; };
  const auto grid = [](int c) {
    return Eigen::Vector3i(c % 5, c % 7, c % 6).cast<double>().eval();
  };
  const auto linked = [](int c) { return Eigen::Vector3d(c, 2 * c, -c); };
  CHECK(is_parted(210, grid, parity));
  CHECK(is_parted(12, linked, parity));
  CHECK(is_parted(200, linked, [&](int) { return random.below(2); }));
  CHECK_FALSE(is_parted(200, linked, parity));
}

TEST_CASE("a holdout leaves the only row of a class to the trees", "[fit]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(20, 0, 19);
  const Eigen::VectorXd y = x.cwiseMin(6);
  for (int seed = 0; seed < 4; ++seed)
    CHECK(y(holdout_for(Dataset(x, y), Softmax{7}, 0.5, seed).held_out).minCoeff() == 6);
}

TEST_CASE("an interval from copies holds its level, on any ranks", "[fit]") {
  Random random(2);
  const Eigen::MatrixXd noise =
      Eigen::MatrixXd::NullaryExpr(2300, 3, [&] { return random.unit(); });
  const Eigen::MatrixXd copies = noise.topRows(300).replicate(3, 1);
  const TrainOptions keenly{.rounds = 15, .learning_rate = 0.8, .tree = {.min_rows = 3}};
  const auto coverage = [&](const std::shared_ptr<Cluster>& cluster) {
    const int each = 900 / (cluster ? cluster->size() : 1);
    const Eigen::MatrixXd own = copies.middleRows(cluster ? each * cluster->rank() : 0, each);
    const Execution execution{.threads = 1, .cluster = cluster};
    const Dataset data(own.leftCols(2), own.col(2), {}, execution);
    const Model model = train_interval(data, {0.9}, keenly, {}, execution).model;
    return detail::concat(evaluate(Coverage{}, model.predict(noise.bottomLeftCorner(2000, 2)),
                                   noise.col(2).tail(2000)));
  };
  const std::string alone = coverage(nullptr);
  CHECK(std::stod(alone) > 0.88);
  for (const std::string& got : on_ranks(2, coverage)) CHECK(got == alone);
}

}  // namespace test
