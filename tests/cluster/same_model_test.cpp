#include <numeric>
#include <spinney/core/grow/fixed_point.hpp>
#include <spinney/fit/data/contents.hpp>
#include <spinney/io/native.hpp>
#include <string>
#include <vector>

#include "cluster/ranks.hpp"
#include "support/files.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// A model's bytes and its curves.
std::string text_of(const Fit& fit) {
  std::string text = detail::native::write(fit.model.forest());
  for (const Curve& curve : fit.history) {
    for (const double value : curve.values) text += detail::concat(" ", value);
  }
  return text + detail::concat(" ", fit.best_rounds);
}

/// A rank's rows, in whole groups of 10: uneven, and with any number of them empty.
struct Shard {
  Eigen::Index first = 0;
  Eigen::Index size = 0;

  Shard(const std::shared_ptr<Cluster>& cluster, Eigen::Index rows, int seed) : size(rows) {
    if (!cluster) return;
    Random random(seed);
    std::vector<Eigen::Index> cuts{0, rows};
    while (std::ssize(cuts) <= cluster->size()) {
      const int cut =
          random.chance(0.3) ? random.one_of({0, 1, 2}) : random.below(static_cast<int>(rows / 10));
      cuts.push_back(random.chance(0.2) ? cuts.back() : 10 * cut);
    }
    std::ranges::sort(cuts);
    first = cuts[cluster->rank()];
    size = cuts[cluster->rank() + 1] - first;
  }

  [[nodiscard]] Eigen::MatrixXd of(const Eigen::MatrixXd& all) const {
    return all.middleRows(first, size);
  }
};

Table sorted_by(const Table& table, const Eigen::VectorXd& key) {
  std::vector<int> order(key.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int row) { return key[row]; });
  return {table.X(order, Eigen::indexing::all), table.y(order), table.options};
}

/// `work` gives the same on every rank as in one process.
void check_as_one(int ranks, const RankWork& work) {
  const std::string alone = work(nullptr);
  for (const std::string& outcome : on_ranks(ranks, work)) {
    INFO((outcome.size() < 300 ? outcome : "another model or curve"));
    REQUIRE((outcome == alone));
  }
}

struct Setting {
  AnyLoss loss;
  /// 0 for the labels as they are.
  int classes;
  std::vector<Metric> metrics = {};
};

}  // namespace

TEST_CASE("any shards give the model and curves of one process", "[cluster]") {
  const std::vector<Setting> settings{{SquaredError{}, 0},
                                      {BinaryLogLoss{}, 2, {LogLoss{}, Auc{}, AveragePrecision{}}},
                                      {Softmax{7}, 7},
                                      {Quantile{0.5}, 0},
                                      {Tweedie{}, 9},
                                      {LambdaMart{}, 4, {Ndcg{3}, MeanAveragePrecision{}}},
                                      {MultiTarget{2, AbsoluteError{}}, 5}};
  for (int seed = 0; seed < 42; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Setting& setting = settings[seed % settings.size()];
    Table table = random_table(seed, {random.one_of({60, 900, 2500}), 10, random.one_of({0, 60})});
    if (seed % 3 > 0)
      table = sorted_by(table, seed % 3 == 1 ? table.y : Eigen::VectorXd(table.X.col(0)));
    Eigen::MatrixXd y = setting.classes == 0 ? table.y : table.classes(setting.classes);
    if (setting.loss.targets() == 2) y = (Eigen::MatrixXd(y.rows(), 2) << y, table.y).finished();
    const Eigen::MatrixXd weights = table.X.col(1) / 3;
    const bool weighted = random.chance(0.5);
    const bool offset = random.chance(0.2);
    table.options.max_bins = random.one_of({16, 255, 400});
    TrainOptions options{
        .rounds = 5,
        .learning_rate = 0.7,
        .tree = {.max_leaves = 12, .min_rows = 3, .path_smoothing = random.one_of({0.0, 4.0})},
        .sampling = {random.one_of({1.0, 0.5}),
                     random.one_of({RowSampling::by_gradient, RowSampling::uniform}),
                     random.one_of({1.0, 0.6}), random.one_of({1.0, 0.6})},
        .classes = {.balanced = setting.classes == 7},
        .early_stopping = {1}};
    if (random.chance(0.3)) options.constraints = {.increasing = {0}, .interactions = {{0, 1, 2}}};
    const std::size_t memory = random.one_of({1, 1 << 16, 1 << 28});

    check_as_one(
        count_ranks(random.one_of({2, 3, 5})), [&](const std::shared_ptr<Cluster>& cluster) {
          const int rank = cluster ? cluster->rank() : 0;
          const Execution execution{
              .threads = 1 + rank % 3, .histogram_bytes = memory << rank, .cluster = cluster};
          const auto facts_of = [&](const Shard& shard) {
            RowOptions row_data{.group_sizes = std::vector<int>(shard.size / 10, 10)};
            if (weighted) row_data.weights = shard.of(weights);
            if (offset) row_data.offsets = shard.of(table.X.col(0));
            return row_data;
          };
          const Shard own(cluster, y.rows(), seed);
          const auto [own_weights, offsets, sizes] = facts_of(own);
          DatasetOptions of_data = table.options;
          std::tie(of_data.weights, of_data.offsets, of_data.group_sizes) =
              std::tie(own_weights, offsets, sizes);
          const Dataset data =
              rank % 2 == 0 ? Dataset(own.of(table.X), own.of(y), of_data, execution)
                            : Dataset(sparse_copy(own.of(table.X)), own.of(y), of_data, execution);
          const Shard other(cluster, y.rows(), seed + 100);
          const Dataset watched =
              data.with_rows(other.of(table.X.colwise().reverse()), other.of(y), facts_of(other));
          return text_of(
              train(data, setting.loss, options, {{data, watched}, setting.metrics}, execution));
        });
  }
}

TEST_CASE("ranks choose the bins that one process would, from a sample of many rows", "[cluster]") {
  const Table table = random_table(1, {230'000, 4});
  check_as_one(count_ranks(3), [&](const std::shared_ptr<Cluster>& cluster) {
    const Shard own(cluster, table.y.size(), 4);
    const Batches batches = [&](BatchSink& sink) { sink.add(own.of(table.X)); };
    const Dataset data(batches, own.of(table.y), table.options, {.cluster = cluster});
    return text_of(train(data, SquaredError{}, {.rounds = 2, .sampling = {.rows = 0.3}}));
  });
}

TEST_CASE("ranks pool their categories, and can continue and cross-validate", "[cluster]") {
  const Table table = sorted_by(random_table(2, {800}), random_table(2, {800}).X.col(1));
  check_as_one(count_ranks(5), [&](const std::shared_ptr<Cluster>& cluster) {
    const Shard own(cluster, 800, 7);
    std::vector<std::string> names;
    std::vector<int> folds;
    for (Eigen::Index row = own.first; row < own.first + own.size; ++row) {
      names.push_back(detail::concat("town ", 9 - table.X(row, 1)));
      folds.push_back(static_cast<int>(row / 300));
    }
    Columns columns;
    columns.add("x", own.of(table.X.col(0))).add_text("town", names);
    const Execution execution{.cluster = cluster};
    const Model first =
        train(Dataset(columns, own.of(table.y), {}, execution), SquaredError{}, {.rounds = 2})
            .model;
    const Dataset data(columns, own.of(table.y), {.start_from = first}, execution);
    const CrossValidation cv =
        cross_validate(data, Huber{}, {.rounds = 3}, given_folds(data, folds));
    const Eigen::MatrixXd p = first.predict(columns.matrix(first.schema()));
    return text_of(cv.folds.at(2)) +
           detail::concat(cv.history[0].mean[2],
                          evaluate(Rmse{}, p, own.of(table.y), {}, {}, execution));
  });
}

TEST_CASE("a checkpoint moves between one process and many", "[cluster]") {
  const Table table = random_table(3, {900});
  const TemporaryFolder folder;
  const auto run = [&](const std::shared_ptr<Cluster>& cluster, int rounds,
                       const std::string& path) {
    const Shard own(cluster, 900, rounds);
    const Dataset data(own.of(table.X), own.of(table.y), table.options, {.cluster = cluster});
    return text_of(train(data, Quantile{0.3}, {.rounds = rounds, .sampling = {.rows = 0.8}},
                         {.validation = data, .checkpoint = {path}}));
  };
  run(nullptr, 3, folder / "state");
  check_as_one(count_ranks(3), [&](const auto& cluster) {
    return run(cluster, 6, cluster ? folder / "state" : "");
  });
  CHECK((run(nullptr, 8, folder / "state") == run(nullptr, 8, "")));
}

TEST_CASE("a round's trees share their exchanges, and only one sibling's cells travel",
          "[cluster]") {
  const Table table = random_table(4, {6000, 20});
  const int ranks = count_ranks(2);
  const auto outcomes = on_ranks(ranks, [&](const std::shared_ptr<Cluster>& cluster) {
    const auto [begin, end] = detail::nth_share(cluster->rank(), ranks, 6000);
    const Eigen::Index size = static_cast<Eigen::Index>(end - begin);
    const Dataset data(table.X.middleRows(begin, size), table.classes(4).segment(begin, size), {},
                       {.cluster = cluster});
    Booster booster(data, Softmax{4}, {.tree = {.max_leaves = 8}});
    const Traffic before = cluster->traffic();
    booster.step();
    const Traffic after = cluster->traffic();
    const std::size_t histogram =
        detail::contents_of(data).store.layout().cells * sizeof(detail::Cell);
    return detail::concat(
        after.exchanges - before.exchanges <= 2 * 7 + 5 ? "few" : "many", " exchanges, ",
        after.bytes - before.bytes <= 4 * 7 * histogram ? "few" : "many", " bytes");
  });
  CHECK(outcomes == std::vector<std::string>(ranks, "few exchanges, few bytes"));
}

}  // namespace test
