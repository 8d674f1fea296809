#include <chrono>
#include <spinney/fit/checkpoint.hpp>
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
        {data.with_rows(table.X.bottomRows(400), table.y.tail(400)), metrics, note, {path, 3, 1}},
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

TEST_CASE("a checkpoint serves a run with other validation rows and metrics", "[fit]") {
  const TemporaryFolder folder;
  (void)LongRun()(folder / "state");
  LongRun run;
  run.table.y[700] += 1;
  run.metrics.pop_back();
  check_same_fit(run(folder / "state"), run(""));
}

TEST_CASE("a checkpoint of another run is refused, and left whole", "[fit]") {
  const TemporaryFolder folder;
  const std::string path = folder / "state";
  const Fit fit = LongRun()(path);
  const std::string saved = read_file(path);
  const Table table = LongRun().table;
  const Model other =
      train(Dataset(table.X, table.y, table.options), Quantile{0.7}, {.rounds = 1}).model;
  const auto check = [&](std::string_view cause, const auto& change) {
    LongRun run;
    change(run);
    check_error(ErrorCode::invalid_option, {path, cause}, [&] { return run(path); });
    CHECK(read_file(path) == saved);
  };
  check("other options", [](LongRun& run) { run.options.sampling.seed = 1; });
  check("other options", [](LongRun& run) { run.options.schedule = {}; });
  check("another loss, \"quantile 0.7\"", [](LongRun& run) { run.loss = Quantile{0.6}; });
  check("other data", [](LongRun& run) { run.table.X.col(0).head(400).reverseInPlace(); });
  check("other data", [](LongRun& run) { run.table.X.setZero(); });
  check("start_from", [&](LongRun& run) { run.table.options.start_from = other; });
  check("other data", [](LongRun& run) { run.table.y.head(400).reverseInPlace(); });

  fit.model.save(path);
  check_error(ErrorCode::invalid_option, {"not a checkpoint"}, [&] { return LongRun()(path); });
  folder.write("state", saved.substr(0, 999));
  check_error(ErrorCode::invalid_model, {"cut short"}, [&] { return LongRun()(path); });
}

TEST_CASE("a checkpoint of an earlier release resumes, or says how to continue it", "[fit]") {
  const TemporaryFolder folder;
  const std::string path = folder / "state";
  LongRun run;
  run.options.rounds = 3;
  const Fit fit = run(path);
  Forest saved = Model::load(path).forest();
  saved.attributes.erase("checkpoint_rules");
  Model(saved).save(path);
  const Fit resumed = run(path);
  check_same_fit(resumed, fit);
  REQUIRE(resumed.warnings.size() == fit.warnings.size() + 1);
  check_contains(resumed.warnings.back().message, {"3 rounds from an earlier release"});

  saved.attributes["checkpoint_state"] = "1";  // as other gradients would make it
  Model(saved).save(path);
  check_error(ErrorCode::invalid_option, {"earlier release", "start_from"},
              [&] { return run(path); });
}

TEST_CASE("a bad path is refused before any round, and a cancelled run saves all of its own",
          "[fit]") {
  const TemporaryFolder folder;
  const Table table = random_table(1, {100});
  int done = 0;
  const auto run = [&](const std::string& path) {
    return train(
        Dataset(table.X, table.y), SquaredError{}, {},
        {.keep_going = [&](const Progress&) { return ++done < 13; }, .checkpoint = {path}});
  };
  check_error(ErrorCode::io, {"cannot write", "absent/state"},
              [&] { return run(folder / "absent/state"); });
  CHECK(done == 0);
  CHECK(run(folder / "state").stop == Stop::cancelled);
  CHECK(Model::load(folder / "state").rounds() == 13);
  CHECK(folder.files() == 1);
}

TEST_CASE("writes that grow with the model take a bounded share of the time", "[fit]") {
  // On a made-up clock, a round takes 100 ticks, and a write 10 for each round so far.
  using Ticks = detail::WritePace::Time::duration;
  const auto ticks_writing = [](int rounds, double share) {
    detail::WritePace pace(share);
    detail::WritePace::Time now;
    for (int round = 10; round <= rounds; round += 10) {
      now += Ticks(1000);
      if (!pace.allows(now)) continue;
      pace.note_write(now, now + Ticks(10 * round));
      now += Ticks(10 * round);
    }
    return now.time_since_epoch().count() - 100 * rounds;
  };
  CHECK(ticks_writing(320, 0.05) == 100 * 32 * 33 / 2);
  CHECK(ticks_writing(5000, 1) == 100 * 500 * 501 / 2);
  for (const int rounds : {5000, 50'000, 500'000}) CHECK(ticks_writing(rounds, 0.05) < 25 * rounds);
}

}  // namespace test
