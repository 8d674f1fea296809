#include <Eigen/SparseCore>
#include <spinney/model.hpp>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/forests.hpp"
#include "support/heap.hpp"
#include "support/sparse.hpp"

namespace test {
namespace {

using RowsOfDoubles = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Values at, between and beyond the thresholds of `random_tree`. A float holds each.
RowsOfDoubles probes(int rows) {
  Random random(rows);
  RowsOfDoubles X(rows, 5);
  for (double& x : X.reshaped()) {
    x = random.chance(0.7) ? random.below(16) / 2.0 - 2
                           : random.one_of({0.0, -0.0, 0x1p-120, math::nan, math::infinity,
                                            -math::infinity, 0x1p40});
  }
  return X;
}

Eigen::MatrixXd plain_scores(const Forest& forest, const RowsOfDoubles& X, int rounds) {
  Eigen::MatrixXd scores = Eigen::MatrixXd::Zero(X.rows(), static_cast<int>(forest.outputs()));
  for (int t = 0; t < rounds * scores.cols(); ++t) {
    const Tree& tree = forest.trees[t];
    for (int i = 0; i < X.rows(); ++i)
      scores(i, t % scores.cols()) += tree.leaves[tree.leaf_of(X.row(i))].value;
  }
  return scores;
}

}  // namespace

TEST_CASE("each missing mode sends special values its own way", "[predict]") {
  const Tree tree;
  const auto goes_left = [&](Missing missing, double threshold, double x) {
    return tree.goes_left(
        {.missing = missing, .missing_left = threshold < 0, .threshold = threshold}, x);
  };
  // The missing side is always the one that 0 does not compare to.
  CHECK(goes_left(Missing::none, 1, math::nan));
  CHECK_FALSE(goes_left(Missing::none, -1, math::nan));
  CHECK_FALSE(goes_left(Missing::nan, 1, math::nan));
  CHECK(goes_left(Missing::nan, -1, math::nan));
  CHECK(goes_left(Missing::nan, 1, 0));
  for (const double x : {math::nan, 0.0, -0.0, 1e-36, -1e-36}) {
    CHECK_FALSE(goes_left(Missing::zero, 1, x));
    CHECK(goes_left(Missing::zero, -1, x));
  }
  for (const Missing missing : {Missing::none, Missing::zero, Missing::nan}) {
    CHECK(goes_left(missing, 1, 1));
    CHECK(goes_left(missing, 1, -math::infinity));
    CHECK_FALSE(goes_left(missing, -1, math::infinity));
  }
}

TEST_CASE("prediction has the bits of the plain walk, for every form of input", "[predict]") {
  const int seed = GENERATE(range(0, 6));
  const Model model(random_forest(seed, 1 + seed % 3, 11, seed < 3 ? 12 : 90));
  const RowsOfDoubles X = probes(700);
  const Eigen::MatrixXd expected = plain_scores(model.forest(), X, 11);
  CHECK((model.predict_raw(X, {}, {.threads = 3}) == expected));
  CHECK((model.predict_raw(Eigen::MatrixXf(X.cast<float>())) == expected));
  CHECK((model.predict_raw(X.middleRows(5, 20)) == expected.middleRows(5, 20)));
  CHECK((model.predict_raw(X, {.rounds = 4}) == plain_scores(model.forest(), X, 4)));
  CHECK((model.first_rounds(4).predict(X) == model.predict(X, {.rounds = 4})));

  const Eigen::SparseMatrix<double> by_columns = sparse_copy(X);
  CHECK((model.predict_raw(by_columns) == expected));
  CHECK((model.predict_raw(Eigen::SparseMatrix<float, Eigen::RowMajor>(by_columns.cast<float>())) ==
         expected));

  const Eigen::MatrixXi leaves = model.predict_leaves(X);
  const Eigen::MatrixXd probabilities = model.predict(X);
  const Eigen::VectorXi classes = model.predict_class(X);
  std::vector<double> out(model.outputs());
  for (int i = 0; i < X.rows(); i += 7) {
    for (int t = 0; t < leaves.cols(); ++t)
      REQUIRE(leaves(i, t) == model.trees()[t].leaf_of(X.row(i)));
    model.predict_row({&X(i, 0), 5}, out);
    for (int k = 0; k < model.outputs(); ++k) REQUIRE(out[k] == probabilities(i, k));
    REQUIRE(classes[i] == likeliest_class(out));
  }
}

TEST_CASE("no rounds give the start scores, and no rows give no predictions", "[predict]") {
  const Model model(random_forest(1, 1, 3, 4));
  CHECK(model.predict_raw(probes(1), {.rounds = 0})(0) == model.forest().start_scores[0]);
  CHECK(model.predict(probes(0)).rows() == 0);
}

TEST_CASE("one row is predicted without allocating", "[predict]") {
  const Model model(random_forest(1, 3, 10, 20));
  const std::vector<float> row{1, 2, 3, 4, 5};
  std::vector<double> out(3);
  const HeapWatch heap;
  model.predict_row(row, out);
  model.predict_row_raw(row, out, {.rounds = 2});
  const auto allocations = heap.allocations();
  CHECK(allocations == 0);
}

TEST_CASE("eight callers share a model, each with its own round limit", "[predict][threads]") {
  const Model model(random_forest(2, 2, 8, 20));
  const RowsOfDoubles X = probes(600);
  std::vector<Eigen::MatrixXd> results(8);
  std::vector<std::thread> callers(8);
  for (int i = 0; i < 8; ++i) {
    callers[i] = std::thread(
        [&, i] { results[i] = model.predict_raw(X, {.rounds = i + 1}, {.threads = 1 + i % 2}); });
  }
  for (std::thread& caller : callers) caller.join();
  for (int i = 0; i < 8; ++i) CHECK((results[i] == plain_scores(model.forest(), X, i + 1)));
}

TEST_CASE("input of the wrong shape is refused", "[predict]") {
  Forest forest = random_forest(1, 1, 3, 4);
  forest.link = Link::identity;
  const Model model(forest);
  const std::vector<double> row(5);
  std::vector<double> out(2);
  check_error(ErrorCode::invalid_data, {"5 features", "has 4"},
              [&] { return model.predict(probes(3).leftCols(4)); });
  check_error(ErrorCode::invalid_data, {"room for 2"}, [&] { model.predict_row(row, out); });
  check_error(ErrorCode::invalid_option, {"rounds", "not 4"},
              [&] { return model.predict(probes(3), {.rounds = 4}); });
  check_error(ErrorCode::invalid_option, {"classifier"},
              [&] { return model.predict_class(probes(3)); });
}

}  // namespace test
