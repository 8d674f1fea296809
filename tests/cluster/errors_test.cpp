#include <optional>
#include <spinney/explain/decision_tree.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "cluster/ranks.hpp"
#include "support/files.hpp"
#include "support/heap.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// One rank's ordinary run, in which the last rank can spoil something.
struct RankRun {
  Table table;
  Eigen::VectorXd y = table.classes(2);
  AnyLoss loss = BinaryLogLoss{};
  TrainOptions options{.rounds = 4};
  Monitor monitor = {};

  std::string operator()(const std::shared_ptr<Cluster>& cluster) {
    const Dataset data(table.X, y, table.options, {.cluster = cluster});
    monitor.validation = data;
    const Fit fit = train(data, loss, options, monitor, {.threads = 2});
    return detail::concat(fit.model.rounds(), " rounds");
  }
};

struct OwnRowsOnly : BinaryLogLoss {
  [[nodiscard]] double start_scores(const Targets& targets) const {
    return static_cast<double>(targets.rows());
  }
};

struct Sore : BinaryLogLoss {
  [[nodiscard]] Derivatives derivatives_at(double p, double y, int k) const {
    if (p != 0.5) throw std::domain_error("the user's own");
    return BinaryLogLoss::derivatives_at(p, y, k);
  }
  [[nodiscard]] double start_scores(const Targets& targets) const {
    return 0 * targets.mean_label();
  }
};

struct Median {
  static constexpr std::string_view name = "median";
  static constexpr bool higher_is_better = false;
  [[nodiscard]] double of_all(const Predictions& p, const Targets& /*targets*/) const {
    return p(0, 0);
  }
};

}  // namespace

TEST_CASE("an error on one rank stops them all, and they can go on afterwards", "[cluster]") {
  const int ranks = count_ranks(3);
  if (ranks == 1) {
    SUCCEED("there is no other rank");
    return;
  }
  const std::string last = detail::concat("rank ", ranks - 1, ": ");
  const std::string both = detail::concat("ranks 0 and ", ranks - 1, " differ in ");
  const auto check = [&](std::initializer_list<std::string_view> parts, const auto& spoil,
                         bool on_all = false) {
    const auto outcomes = on_ranks(ranks, [&](const std::shared_ptr<Cluster>& cluster) {
      const Table table = random_table(cluster->rank(), {100 + cluster->rank()});
      const auto spoiled = [&](const auto& own) {
        RankRun run{table};
        if (on_all || cluster->rank() == ranks - 1) spoil(run);
        return run(own);
      };
      const std::string first = outcome_of(spoiled, cluster);
      return first + ", then " + RankRun{table}(cluster);
    });
    for (const std::string& outcome : outcomes) {
      check_contains(outcome, parts);
      check_contains(outcome, {", then 4 rounds"});
    }
  };
  check({last, "row 7", "0 or 1"}, [](RankRun& run) { run.y[7] = 2; });
  check({last, "row 7", "not finite"}, [](RankRun& run) { run.y[7] = math::nan; });
  check({last, "row 3, column 2"}, [](RankRun& run) { run.table.X(3, 2) = -1; });
  check({last, "9 features here, but 10"},
        [](RankRun& run) { run.table.X.conservativeResize(Eigen::NoChange, 9); });
  check({"rank 0: ", "0 offsets here"}, [](RankRun& run) { run.table.options.offsets = run.y; });
  check({last, "learning_rate"}, [](RankRun& run) { run.options.learning_rate = 0; });
  check({both, "the dataset's options"}, [](RankRun& run) { run.table.options.max_bins = 9; });
  check({both, "the options or the loss"}, [](RankRun& run) { run.options.tree.max_leaves = 9; });
  check({both, "the options or the loss"}, [](RankRun& run) { run.loss = CrossEntropy{}; });
  check({both, "the rounds"}, [](RankRun& run) { run.options.rounds = 9; });
  check({both, "the metrics"}, [](RankRun& run) { run.monitor.metrics = {Auc{}}; });
  check({both, "the learning rate"},
        [](RankRun& run) { run.options.schedule = exponential_decay(0.5); });
  check(
      {"start scores"}, [](RankRun& run) { run.loss = OwnRowsOnly{}; }, true);
  check(
      {"the user's own"}, [](RankRun& run) { run.loss = Sore{}; }, true);
  check(
      {"median", "across ranks"}, [](RankRun& run) { run.monitor.metrics = {Median{}}; }, true);
  check(
      {"cannot write"},
      [](RankRun& run) {
        run.monitor.checkpoint = {"/no/such/folder", 2};
      },
      true);
  check({"the user's own"}, [](RankRun& run) {
    run.monitor.keep_going = [](const Progress&) -> bool {
      throw std::domain_error("the user's own");
    };
  });
  check({"2 rounds, then"}, [](RankRun& run) {
    run.monitor.keep_going = [](const Progress& progress) { return progress.rounds_done < 2; };
  });
}

TEST_CASE("a step that fails on one rank changes no rank's booster", "[cluster]") {
  const int ranks = count_ranks(3);
  const auto outcomes = on_ranks(ranks, [&](const std::shared_ptr<Cluster>& cluster) {
    const Table table = random_table(cluster->rank());
    Booster booster(Dataset(table.X, table.y, {}, {.cluster = cluster}), SquaredError{});
    Eigen::VectorXd hessians = Eigen::VectorXd::Ones(500);
    if (cluster->rank() == ranks - 1) hessians[499] = -1;
    const std::string failed =
        outcome_of([&](const auto&) { return booster.step(table.y, hessians), ""; }, cluster);
    booster.step();
    return detail::concat(failed, "; ", booster.rounds(), " round");
  });
  for (const std::string& outcome : outcomes) check_contains(outcome, {"row 499", "; 1 round"});
}

TEST_CASE("a rank with no room for a message stops them all before it is sent", "[cluster]") {
  const int ranks = count_ranks(3);
  const auto outcomes = on_ranks(ranks, [&](const std::shared_ptr<Cluster>& cluster) {
    // An envelope just holds the first rank's message, and just fails to hold the second's.
    const auto message_of = [](int rank) {
      const std::size_t size = rank < 2 ? detail::Envelope::capacity + rank : 100'000;
      return std::string(size, static_cast<char>('a' + rank));
    };
    const std::string own = message_of(cluster->rank());
    std::vector<std::string> all;
    const std::function<void()> gather = [&] { all = Shards(cluster.get()).gather(own); };
    const auto meet = [&] { cluster->together([] {}); };
    std::string stopped(40, '-');
    for (int failing = 0; failing < std::ssize(stopped); ++failing) {
      std::optional<HeapWatch> heap;
      meet();
      if (cluster->rank() == ranks - 1) heap.emplace(failing);
      meet();
      try {
        cluster->together(gather);
      } catch (const std::exception&) {
        stopped[failing] = 'x';
      }
      meet();
      heap.reset();
      meet();
    }
    for (int rank = 0; rank < ranks; ++rank) {
      if (all.at(rank) != message_of(rank)) return std::string("garbled");
    }
    return stopped;
  });
  CHECK(outcomes == std::vector(ranks, outcomes[0]));
  check_contains(outcomes[0], {"x-"});
}

TEST_CASE("a failure outside the call that the other ranks are in stops them all", "[cluster]") {
  const auto outcomes = on_ranks(count_ranks(3), [](const std::shared_ptr<Cluster>& cluster) {
    const auto work = [&] {
      if (cluster->rank() == 0) throw std::domain_error("the user's own");
      (void)outcome_of([](const auto& own) { return own->together([] {}), ""; }, cluster);
      cluster->together([] {});
    };
    std::string first =
        outcome_of([&](const auto&) { return cluster->together(work), ""; }, cluster);
    cluster->together([&] { first += ", then agreed"; });
    return first;
  });
  for (const std::string& outcome : outcomes) check_contains(outcome, {"user's own, then agreed"});
}

TEST_CASE("messages of sizes that do not match are refused", "[cluster]") {
  const int ranks = count_ranks(2);
  const auto outcomes = on_ranks(ranks, [](const std::shared_ptr<Cluster>& cluster) {
    const Shards shards(cluster.get());
    shards.together(
        [&] { cluster->rank() == 0 ? (void)shards.sum(1) : (void)shards.gather("odd"); });
    return "alone";
  });
  for (const std::string& outcome : outcomes)
    check_contains(outcome, {ranks > 1 ? "differ in size" : "alone"});
}

TEST_CASE("all ranks leave out the same fold, and learn of a checkpoint that was not saved",
          "[cluster]") {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "gone");
  const auto outcomes = on_ranks(count_ranks(2), [&](const std::shared_ptr<Cluster>& cluster) {
    const Eigen::Vector4d y(0, 0, 0, cluster->rank() == 0 ? 1 : 0);
    const Dataset data(y, y, {}, {.cluster = cluster});
    const CrossValidation cv = cross_validate(data, BinaryLogLoss{}, {.rounds = 1},
                                              given_folds(data, {0, 0, 1, 1}), {{Auc{}}});
    const auto remove_folder = [&](const Progress&) {
      if (cluster->rank() == 0) std::filesystem::remove(folder / "gone");
      return true;
    };
    const Fit fit = train(data, BinaryLogLoss{}, {.rounds = 1},
                          {.keep_going = remove_folder, .checkpoint = {folder / "gone/state"}});
    return cv.warnings.at(0).message + fit.warnings.at(fit.warnings.size() - 1).message;
  });
  for (const std::string& outcome : outcomes)
    check_contains(outcome, {"no value on fold 0,", "cannot write"});
}

TEST_CASE("what ranks cannot do exactly is refused by name", "[cluster]") {
  const int ranks = count_ranks(2);
  if (ranks == 1) {
    SUCCEED("one rank can do it all");
    return;
  }
  const Table table = random_table(1);
  const auto check = [&](std::string_view cause, const auto& use) {
    for (const std::string& outcome : on_ranks(ranks, [&](const std::shared_ptr<Cluster>& cluster) {
           use(Dataset(table.X, table.classes(2), {}, {.cluster = cluster}), cluster);
           return "no error";
         })) {
      check_contains(outcome, {cause});
    }
  };
  check("folds that are dealt at random",
        [](const Dataset& data, const auto&) { stratified_folds(data); });
  check("impurity cannot", [](const Dataset& data, const auto&) { grow_decision_tree(data); });
  check("when the dataset is made", [&](const Dataset&, const auto& cluster) {
    train(Dataset(table.X, table.y), SquaredError{}, {}, {.cluster = cluster});
  });
  check("the data has no rows", [](const Dataset&, const auto& cluster) {
    (void)Dataset(Eigen::MatrixXd(), {}, {}, {.cluster = cluster});
  });
}

}  // namespace test
