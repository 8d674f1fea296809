#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("LambdaMART orders rows within their groups, on any threads", "[core]") {
  Table table = random_table(1, {4000});
  const Eigen::VectorXd y = table.classes(5);
  const std::vector<int> sizes(100, 20);
  table.options.group_sizes = sizes;
  const Dataset data(table.X.topRows(2000), y.head(2000), table.options);
  const Monitor monitor{
      .validation = data.with_rows(table.X.bottomRows(2000), y.tail(2000), {.group_sizes = sizes})};
  const Fit fit = train(data, LambdaMart{}, {.rounds = 30}, monitor, {.threads = 1});
  const Eigen::MatrixXd scores = fit.model.predict(table.X.bottomRows(2000));
  CHECK(fit.history[0].values.back() == evaluate(Ndcg{10}, scores, y.tail(2000), {}, sizes));
  CHECK(fit.history[0].values.back() >
        evaluate(Ndcg{10}, Eigen::VectorXd::Zero(2000), y.tail(2000), {}, sizes) + 0.15);
  const Fit threaded = train(data, LambdaMart{}, {.rounds = 30}, monitor, {.threads = 5});
  CHECK((threaded.model.forest() == fit.model.forest()));
  CHECK(threaded.history == fit.history);
}

TEST_CASE("ranking takes high labels, lone rows and groups with nothing relevant", "[core]") {
  const Eigen::VectorXd y = Eigen::VectorXd{{30, 60, 31, 2, 0, 0, 0}}.replicate(30, 1);
  const Eigen::VectorXi sizes = Eigen::Vector3i{3, 1, 3}.replicate(30, 1);
  const Dataset data(y, y, {.group_sizes = sizes});
  const Fit fit = train(data, LambdaMart{}, {.rounds = 20}, {.validation = data});
  for (const double ndcg : fit.history[0].values) CHECK((ndcg >= 0 && ndcg <= 1));
  CHECK(fit.history[0].values.back() == Approx(1));

  const Model flat = train(Dataset(y, 0 * y, {.group_sizes = sizes}), LambdaMart{}).model;
  CHECK(flat.predict(y).isZero());
}

TEST_CASE("a group's rows of weight 0 leave it, and an emptied group goes", "[core]") {
  const Eigen::VectorXd x{{1, 2, 3, 4, 5, 6}};
  const Dataset data(x, x, {.weights = {0, 0, 1, 0, 1, 1}, .group_sizes = {2, 2, 2}});
  CHECK(std::ranges::equal(data.targets().group_starts, std::vector<std::size_t>{0, 1, 3}));
}

TEST_CASE("ranking refuses bad groups and labels", "[core]") {
  const Eigen::Vector3d x{1, 2, 3};
  const auto check = [&](const Numbers& y, const Numbers& sizes,
                         std::initializer_list<std::string_view> parts) {
    check_error(ErrorCode::invalid_data, parts,
                [&] { return train(Dataset(x, y, {.group_sizes = sizes}), LambdaMart{}); });
  };
  check(x, {}, {"training rows need group_sizes"});
  check(x, {1, 1}, {"add up to 2", "3 rows"});
  check(x, {4, -1}, {"group 1", "not -1"});
  check({0, 0.5, 1}, {3}, {"row 1", "whole number from 0 to 255"});
}

}  // namespace test
