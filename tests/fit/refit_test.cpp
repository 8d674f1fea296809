#include <spinney/fit/refit.hpp>
#include <spinney/spinney.hpp>
#include <vector>

#include "auto/shops.hpp"
#include "support/catch.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

bool have_same_splits(const Model& a, const Model& b) {
  const auto splits = [](const Node& node) {
    return std::tuple(node.feature, node.threshold, node.left, node.right, node.first_category);
  };
  return std::ranges::equal(a.trees(), b.trees(), [&](const Tree& x, const Tree& y) {
    return x.categories == y.categories && std::ranges::equal(x.nodes, y.nodes, {}, splits, splits);
  });
}

}  // namespace

TEST_CASE("refit solves each leaf from its new rows", "[fit]") {
  const Eigen::VectorXd x{{0, 0, 1, 1, 2, 2}};
  const Model model =
      train(Dataset(x, Eigen::VectorXd{{0, 0, 30, 30, 40, 40}}, {.min_rows_per_bin = 1}),
            SquaredError{}, {.rounds = 1, .learning_rate = 0.5, .tree = {.min_rows = 1, .l2 = 0}})
          .model;
  REQUIRE(model.trees()[0].leaves.size() == 3);
  // The mean is 4, so G is 6 and -6, with H = 3 and 1. No row has x = 2, which follows x = 1.
  const Eigen::VectorXd later{{0, 0, 1}};
  const Model fresh = refit(model, {later, {2, 2, 10}, {1, 2, 1}}, {.l2 = 1});
  CHECK(fresh.predict(Eigen::Vector3d(0, 1, 2)).isApprox(Eigen::Vector3d(3.25, 5.5, 5.5)));
  CHECK(fresh.forest().start_scores[0] == 4);
  CHECK(fresh.trees()[0].nodes[0].unsplit.rows == 3);
  CHECK(shap_values(fresh, x).allFinite());
}

TEST_CASE("refit on a model's own rows gives the model again", "[fit]") {
  const Table table = random_table(1, {300, 2});
  const Eigen::MatrixXd classes = table.classes(3);
  const auto check = [&](const AnyLoss& loss, const Eigen::MatrixXd& y,
                         const DatasetOptions& data = {}, bool vector_leaves = false) {
    CAPTURE(loss.name());
    const TrainOptions options{.rounds = 4, .tree = {.vector_leaves = vector_leaves}};
    const Model model = train(Dataset(table.X, y, data), loss, options).model;
    const Model again = refit(model, {table.X, y, data.weights, data.offsets, data.group_sizes});
    CHECK(have_same_splits(model, again));
    CHECK(again.predict(table.X, {.raw = true})
              .isApprox(model.predict(table.X, {.raw = true}), 1e-5));
    CHECK(again.forest().floor == model.forest().floor);
  };
  check(SquaredError{}, table.y, {.weights = (classes.array() / 1000).matrix().eval()});
  check(Softmax{3}, classes);
  check(Softmax{3}, classes, {}, true);
  check(Poisson{}, classes, {.offsets = table.X.col(0)});
  check(Quantiles{0.3, 0.6}, table.y.cwiseAbs());
  check(MultiTarget{2}, table.X);
  check(LambdaMart{}, classes, {.group_sizes = std::vector(30, 10)});
  check(Cox{}, survival_labels(classes.array() + 1, table.classes(2)));
}

TEST_CASE("refit finds a rate for a blend, on any threads and form of input", "[fit]") {
  const Table table = shops(1, 300);
  const Table fresh = shops(2, 300);
  const Table later = shops(3, 500);
  int waves = 3;
  const Model blend = auto_train(table.X, table.y, SquaredError{}, table.options,
                                 {.effort = 1, .keep_going = [&](double) { return --waves > 0; }})
                          .model;
  const double before = evaluate(Rmse{}, blend.predict(later.X), later.y);
  const Model moved = refit(blend, {fresh.X, fresh.y.array() + 5}, {}, {.threads = 1});
  CHECK(have_same_splits(blend, moved));
  CHECK(evaluate(Rmse{}, moved.predict(later.X), later.y.array() + 5) < 1.1 * before);
  const auto sparse = sparse_copy(fresh.X);
  CHECK(
      (refit(blend, {sparse, fresh.y.array() + 5}, {}, {.threads = 3}).forest() == moved.forest()));
  const Model turned = refit(blend, {fresh.X, -fresh.y});
  CHECK(evaluate(Rmse{}, turned.predict(later.X), -later.y) < 0.35);  // the mean has 0.87
}

TEST_CASE("refit keeps monotone constraints, and refuses by name what it cannot serve", "[fit]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(200, 0, 1);
  const Dataset data(x, x);
  const Model rising =
      train(data, SquaredError{}, {.rounds = 5, .constraints = {.increasing = {0}}}).model;
  const Eigen::VectorXd held = refit(rising, {x, (x.array() - 0.3).abs()}).predict(x);
  CHECK(std::ranges::is_sorted(held));
  CHECK(held[199] > held[0]);

  check_error(ErrorCode::invalid_model, {"interval"}, [&] {
    return refit(train_interval(data, {}, {1}).model, {x, x});
  });
  Forest unnamed = rising.forest();
  unnamed.attributes.clear();
  check_error(ErrorCode::invalid_model, {"names no loss"}, [&] {
    return refit(Model(unnamed), {x, x});
  });
  CHECK(refit(Model(unnamed), {x, -x}, {.loss = Huber{}}).predict(x)(199) < -0.9);
  check_error(ErrorCode::invalid_option, {"identity link", "exp link"}, [&] {
    return refit(rising, {x, x}, {.loss = Poisson{}});
  });
  check_error(ErrorCode::invalid_data, {"offsets"}, [&] {
    return refit(train(Dataset(x, x, {.offsets = x}), SquaredError{}, {1}).model, {x, x});
  });
}

}  // namespace test
