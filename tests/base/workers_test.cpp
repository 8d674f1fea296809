#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <spinney/base/parallel/packed_lists.hpp>
#include <spinney/base/parallel/relay.hpp>
#include <spinney/base/parallel/thread_tuner.hpp>
#include <spinney/base/parallel/workers.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("every task runs once, and no two overlap on a worker", "[base]") {
  const int threads = GENERATE(1, 2, 7, 64);
  detail::Workers workers({.threads = threads});
  for (const std::size_t tasks : {0, 1, 5, 63, 1000}) {
    std::vector<int> runs(tasks);
    std::vector<std::atomic<int>> busy(threads);
    std::atomic<int> overlaps = 0;
    workers.run(tasks, [&](std::size_t task, std::size_t worker) {
      overlaps += busy[worker]++;
      ++runs[task];
      --busy[worker];
    });
    CHECK(runs == std::vector<int>(tasks, 1));
    CHECK(overlaps == 0);
  }
}

TEST_CASE("the lowest task's exception reaches the caller", "[base]") {
  detail::Workers workers({.threads = 4});
  for (int repeat = 0; repeat < 20; ++repeat) {
    check_error(ErrorCode::invalid_data, {"task 37."}, [&] {
      workers.run(400, [](std::size_t task, std::size_t) {
        if (task % 50 == 37) detail::fail(ErrorCode::invalid_data, "task ", task, ".");
      });
    });
  }
}

TEST_CASE("with an executor, the library starts no thread", "[base]") {
  const auto backwards = [](int count, const std::function<void(int)>& job) {
    while (count > 0) job(--count);
  };
  detail::Workers workers({.threads = 20, .executor = backwards});
  std::vector<std::thread::id> ran_on(100);
  workers.run(100,
              [&](std::size_t task, std::size_t) { ran_on[task] = std::this_thread::get_id(); });
  CHECK(std::count(ran_on.begin(), ran_on.end(), std::this_thread::get_id()) == 100);
}

TEST_CASE("idle workers go to sleep, and wake again", "[base]") {
  detail::Workers workers({.threads = 4});
  std::atomic<int> done = 0;
  const auto count = [&](std::size_t, std::size_t) { ++done; };
  workers.run(4, count);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 10);  // of processor time
  workers.run(4, count);
  CHECK(done == 8);
}

TEST_CASE("a relay runs the tasks that its tasks lead to, and passes on an exception", "[base]") {
  using Taken = detail::Relay::Taken;
  const int threads = GENERATE(1, 2, 9);
  detail::Workers workers({.threads = threads});
  std::vector<int> runs;
  // Task t leads to 2t and 2t + 1.
  const auto run_tree = [&](std::size_t failing) {
    runs.assign(500, 0);
    std::vector<std::size_t> ready{1};
    std::vector<std::size_t> held(workers.count());
    const auto take = [&](std::size_t worker) {
      const std::size_t done = std::exchange(held[worker], 0);
      if (done > 0 && 2 * done < runs.size()) ready.insert(ready.end(), {2 * done, 2 * done + 1});
      if (ready.empty()) return Taken::nothing;
      held[worker] = ready.back();
      ready.pop_back();
      return ready.empty() ? Taken::last_task : Taken::one_of_several;
    };
    detail::Relay::run(workers, workers.count(), take, [&](std::size_t worker) {
      if (held[worker] == failing) detail::fail(ErrorCode::invalid_data, "task ", failing);
      ++runs[held[worker]];
    });
  };
  check_error(ErrorCode::invalid_data, {"task 77"}, [&] { run_tree(77); });
  run_tree(0);
  CHECK(std::count(runs.begin(), runs.end(), 1) == 499);
}

TEST_CASE("a thread count out of range is refused", "[base]") {
  const int threads = GENERATE(-1, 5000);
  check_error(ErrorCode::invalid_option, {"threads"},
              [&] { return detail::Workers({.threads = threads}).count(); });
}

TEST_CASE("grouping by key keeps each key's values in order", "[base]") {
  constexpr int keys = 17;
  Random random(3);
  std::vector<std::size_t> key_of(30'000);
  std::vector<std::vector<std::size_t>> expected(keys);
  for (std::size_t i = 0; i < key_of.size(); ++i)
    expected[key_of[i] = random.below(keys - 1)].push_back(i);

  detail::Workers workers({.threads = 5});
  const auto groups = detail::group_by_key<std::size_t>(
      key_of.size(), keys, key_of.size(), workers, [&](detail::Range share, const auto& emit) {
        for (std::size_t i = share.begin; i < share.end; ++i) emit(key_of[i], i);
      });
  for (std::size_t key = 0; key < keys; ++key)
    CHECK(std::ranges::equal(groups[key], expected[key]));
}

TEST_CASE("the tuner settles on the quickest number of threads, and seldom leaves it", "[base]") {
  const std::size_t best = GENERATE(1, 2, 4, 16);
  detail::ThreadTuner tuner(16);
  int at_best = 0;
  for (int job = 0; job < 200; ++job) {
    const double ratio = static_cast<double>(tuner.threads()) / static_cast<double>(best);
    at_best += ratio == 1 ? 1 : 0;
    tuner.record(1e-4 * (ratio + 1 / ratio));
  }
  CHECK(at_best > 175);

  detail::ThreadTuner of_long_jobs(16);
  for (int job = 0; job < 20; ++job, of_long_jobs.record(1)) REQUIRE(of_long_jobs.threads() == 16);
}

}  // namespace test
