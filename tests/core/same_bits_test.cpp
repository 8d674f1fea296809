#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/isas.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// Doubled columns, so that gains tie.
Table table_with_twins(const Shape& shape) {
  Table table = random_table(1, shape);
  table.X = table.X.replicate(1, 2).eval();
  return table;
}

/// The saved model and its validation curve.
std::pair<std::vector<std::byte>, std::vector<double>> outcome(const Table& table, int classes,
                                                               double rate,
                                                               const Execution& execution) {
  const Dataset data(table.X, table.classes(classes), table.options, execution);
  const TrainOptions options{.rounds = 3, .sampling = {.rows = rate, .seed = 9}};
  const Fit fit = classes == 2
                      ? train(data, BinaryLogLoss{}, options, {.validation = data}, execution)
                      : train(data, Softmax{classes}, options, {.validation = data}, execution);
  return {fit.model.to_bytes(), fit.history[0].values};
}

void on_new_threads(int count, const std::function<void(int)>& job) {
  std::vector<std::thread> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::thread(job, i);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

TEST_CASE("refitted leaves, groups and constraints give the same bytes on any threads", "[core]") {
  Table table = table_with_twins({6000, 10, 40});
  table.options.group_sizes = std::vector<int>(300, 20);
  const Dataset data(table.X, table.classes(3), table.options);
  const TrainOptions options{.rounds = 2,
                             .tree = {.path_smoothing = 2},
                             .sampling = {0.8, RowSampling::uniform, 0.7, 0.7},
                             .constraints = {.increasing = {0}, .interactions = {{0, 1, 2}}}};
  for (const AnyLoss& loss : std::vector<AnyLoss>{AbsoluteError{}, LambdaMart{}, Softmax{3}}) {
    const Forest expected = forest_of(data, loss, options, {.threads = 1, .isa = Isa::portable});
    for (const int threads : {2, 7}) CHECK((forest_of(data, loss, options, {threads}) == expected));
  }
}

TEST_CASE("the model has the same bytes on any threads, kernels, executor and memory", "[core]") {
  const Table table = table_with_twins(GENERATE(Shape{40'000, 5}, Shape{5000, 50, 60}));
  const int classes = GENERATE(2, 5);
  const double rate = GENERATE(1.0, 0.4);
  CAPTURE(table.X.rows(), classes, rate);
  const auto expected = outcome(table, classes, rate, {.threads = 1, .isa = Isa::portable});
  for (const Isa isa : supported_isas())
    CHECK((outcome(table, classes, rate, {.threads = 2, .isa = isa}) == expected));
  for (const int threads : {3, 7, 64})
    CHECK((outcome(table, classes, rate, {.threads = threads}) == expected));
  CHECK((outcome(table, classes, rate, {.threads = 3, .executor = on_new_threads}) == expected));
  CHECK((outcome(table, classes, rate, {.threads = 4, .histogram_bytes = 0}) == expected));
}

TEST_CASE("a forked child can load and train while the parent's threads are alive", "[core]") {
  const Table table = table_with_twins({20'000, 5});
  Booster parent(Dataset(table.X, table.y), SquaredError{}, {}, {.threads = 4});
  parent.step();
  const auto expected = outcome(table, 3, 1, {.threads = 4});
  CHECK(holds_in_child([&] {
    return Model::from_bytes(expected.first).predict(table.X, {}, {.threads = 4}).allFinite() &&
           outcome(table, 3, 1, {.threads = 4}) == expected;
  }));
}

TEST_CASE("many threads pinned to one core finish", "[core]") {
  const Table table = table_with_twins({40'000, 10});
  const auto expected = outcome(table, 2, 1, {.threads = 1});
  CHECK(holds_in_child(
      [&] { return pin_to_one_core() && outcome(table, 2, 1, {.threads = 32}) == expected; }));
}

}  // namespace test
