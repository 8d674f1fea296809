#include <string>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

struct PowerCut {};

/// Training with all that a checkpoint must restore.
struct LongRun {
  Table table = random_table(1, {800});
  AnyLoss loss = Quantile{0.7};
  TrainOptions options{.rounds = 200,
                       .learning_rate = 0.6,
                       .schedule = exponential_decay(0.99),
                       .sampling = {.rows = 0.8, .features_per_node = 0.7},
                       .early_stopping = {.patience = 7}};
  std::vector<Metric> metrics{Mae{}, Rmse{}};
  std::vector<int> rounds_run = {};

  Fit operator()(const std::string& path, int cut_after = -1, int threads = 1) {
    const Dataset data(table.X.topRows(400), table.y.head(400), table.options);
    rounds_run.clear();
    const auto note = [&](const Progress& progress) {
      if (rounds_run.emplace_back(progress.rounds_done) == cut_after) throw PowerCut{};
      return true;
    };
    return train(
        data, loss, options,
        {data.with_rows(table.X.bottomRows(400), table.y.tail(400)), metrics, note, {path, 3}},
        {.threads = threads});
  }
};

void check_same_fit(const Fit& a, const Fit& b) {
  CHECK((a.model.to_bytes() == b.model.to_bytes()));
  CHECK(a.history == b.history);
  CHECK(a.best_rounds == b.best_rounds);
  CHECK(a.stop == b.stop);
}

}  // namespace

TEST_CASE("resuming after any round gives the bytes and curves of an unbroken run", "[fit]") {
  LongRun run;
  if (GENERATE(false, true)) {
    run.table.options.start_from = run("").model.first_rounds(1);
  }
  const Fit unbroken = run("");
  REQUIRE(unbroken.stop == Stop::early_stopping);
  const int last = run.rounds_run.back();
  for (int cut = 1; cut < last; ++cut) {
    const TemporaryFolder folder;
    CHECK_THROWS_AS(run(folder / "state", cut), PowerCut);
    check_same_fit(run(folder / "state", -1, 3), unbroken);
    CHECK(run.rounds_run.front() == cut / 3 * 3 + 1);
    check_same_fit(run(folder / "state"), unbroken);
    CHECK(run.rounds_run.empty());
  }
}

TEST_CASE("a checkpoint serves a longer or a shorter run, and is a model", "[fit]") {
  const TemporaryFolder folder;
  LongRun run;
  run.options.early_stopping = {};
  for (const int rounds : {5, 8, 4}) {
    run.options.rounds = rounds;
    check_same_fit(run(folder / "state"), run(""));
  }
  CHECK(Model::load(folder / "state").rounds() == 8);
}

TEST_CASE("a checkpoint of another run is refused, and left whole", "[fit]") {
  const TemporaryFolder folder;
  const std::string path = folder / "state";
  const Fit fit = LongRun()(path);
  const std::string saved = read_file(path);
  const auto check = [&](std::string_view cause, const auto& change) {
    LongRun run;
    change(run);
    check_error(ErrorCode::invalid_option, {path, cause}, [&] { return run(path); });
    CHECK(read_file(path) == saved);
  };
  check("other options", [](LongRun& run) { run.options.sampling.seed = 1; });
  check("other options", [](LongRun& run) { run.options.schedule = {}; });
  check("another loss", [](LongRun& run) { run.loss = Quantile{0.6}; });
  check("other data", [](LongRun& run) { run.table.X.col(0).head(400).reverseInPlace(); });
  check("other data", [](LongRun& run) { run.table.X.setZero(); });
  check("other data", [](LongRun& run) { run.table.y.head(400).reverseInPlace(); });
  check("validation sets or metrics", [](LongRun& run) { run.table.y[700] += 1; });
  check("validation sets or metrics", [](LongRun& run) { run.metrics.pop_back(); });

  fit.model.save(path);
  check_error(ErrorCode::invalid_option, {"not a checkpoint"}, [&] { return LongRun()(path); });
  folder.write("state", saved.substr(0, 999));
  check_error(ErrorCode::invalid_model, {"cut short"}, [&] { return LongRun()(path); });
}

}  // namespace test
