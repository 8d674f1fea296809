#include <functional>
#include <new>
#include <optional>
#include <ostream>
#include <spinney/spinney.hpp>
#include <streambuf>
#include <string>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/files.hpp"
#include "support/heap.hpp"
#include "support/problems.hpp"

namespace test {
namespace {

/// Small enough to be trained once for each of its allocations.
Problem small_problem(int seed) {
  for (seed *= 1000;; ++seed) {
    Problem problem = random_problem(seed);
    if (problem.X.rows() != 65 || problem.X.cols() > 12 || problem.loss.outputs() > 2) continue;
    problem.options.rounds = 3;
    problem.options.tree.max_leaves = 4;
    problem.options.tree.l2 = 1;
    return problem;
  }
}

Fit fitted(const Problem& problem, const std::string& checkpoint) {
  const Execution execution{.threads = 2};
  const Dataset data(problem.X, problem.y, problem.data, execution);
  return train(data, problem.loss, problem.options,
               {.validation = data, .checkpoint = {checkpoint, 1}}, execution);
}

Model trained(const Problem& problem, const std::string& checkpoint = "") {
  return fitted(problem, checkpoint).model;
}

/// Fails each of the allocations of `work` in turn, and then calls `check(whether work threw)`.
/// A stream reports its own failed allocation as an error of input or output.
void fail_each_allocation(const std::function<void()>& work,
                          const std::function<void(bool)>& check) {
  int failures = 0;
  for (std::int64_t failing = 0, made = 1; failing < made; ++failing) {
    CAPTURE(failing);
    bool threw = true;
    try {
      const HeapWatch heap(failing);
      work();
      threw = false;
      made = heap.allocations();
    } catch (const std::bad_alloc&) {
      ++failures;
    } catch (const Error& error) {
      REQUIRE(error.code() == ErrorCode::io);
    }
    if (threw) made = failing + 2;
    check(threw);
  }
  CHECK(failures > 0);
}

/// Takes so many bytes, and no more.
class ShortSink : public std::streambuf {
 public:
  explicit ShortSink(std::size_t room) : bytes_(room, ' ') {
    setp(bytes_.data(), bytes_.data() + room);
  }

 private:
  std::string bytes_;
};

}  // namespace

TEST_CASE("after any failed allocation, training resumes to the same model", "[property]") {
  const Problem problem = small_problem(GENERATE(1, 2));
  const Forest expected = trained(problem).forest();
  const TemporaryFolder folder;
  const std::string path = folder / "checkpoint";
  fail_each_allocation([&] { trained(problem, path); },
                       [&](bool) {
                         REQUIRE((trained(problem, path).forest() == expected));
                         REQUIRE(folder.files() == 1);
                         std::filesystem::remove(path);
                       });
}

TEST_CASE("a failed allocation in a save leaves the old file, and in a load gives no model",
          "[property]") {
  const Model model = trained(small_problem(GENERATE(3, 4)));
  const Format format = GENERATE(Format::spinney, Format::lightgbm);
  const TemporaryFolder folder;
  const std::string path = folder / "model";
  model.save(path, format);
  const std::string whole = read_file(path);
  folder.write("model", "old");
  fail_each_allocation([&] { model.save(path, format); },
                       [&](bool threw) {
                         REQUIRE(read_file(path) == (threw ? "old" : whole));
                         REQUIRE(folder.files() == 1);
                         folder.write("model", "old");
                       });

  folder.write("model", whole);
  const Forest expected = Model::load(path).forest();
  std::optional<Model> loaded;
  fail_each_allocation([&] { loaded = Model::load(path); },
                       [&](bool threw) {
                         REQUIRE((threw ? !loaded : loaded->forest() == expected));
                         loaded.reset();
                       });
}

TEST_CASE("a failed allocation in predicting or explaining leaves the model as it was",
          "[property]") {
  const Problem problem = small_problem(5);
  const Model model = trained(problem);
  const Eigen::MatrixXd X = problem.X.replicate(20, 1);
  const auto results = [&] {
    return std::pair(model.predict(X, {}, {.threads = 2}),
                     shap_values(model, problem.X, {.threads = 2}));
  };
  const auto expected = results();
  fail_each_allocation(results, [&](bool) { REQUIRE((results() == expected)); });
}

TEST_CASE("a stream that fails after any number of bytes is an error", "[property]") {
  const Model model = trained(small_problem(6));
  const Format format = GENERATE(Format::spinney, Format::lightgbm);
  const std::size_t size = model.to_bytes(format).size();
  for (std::size_t room = 0; room < size; ++room) {
    ShortSink sink(room);
    std::ostream stream(&sink);
    check_error(ErrorCode::io, {"stream"}, [&] { model.save(stream, format); });
  }
}

TEST_CASE("a disk that fills in any round loses no round, and keeps a checkpoint that resumes",
          "[property]") {
  const Problem problem = small_problem(GENERATE(7, 8));
  const Forest expected = trained(problem).forest();
  const TemporaryFolder folder;
  const std::string path = folder / "checkpoint";
  trained(problem, path);
  const std::size_t size = std::filesystem::file_size(path);
  // A disk that is full from the start is refused before the first round.
  std::filesystem::remove(path);
  CHECK(holds_in_child([&] { return fails_on_full_disk(0, [&] { fitted(problem, path); }); }));
  int resumed = 0;
  for (std::size_t room = 1; room < size; room += 1 + size / 20) {
    CAPTURE(room);
    std::filesystem::remove(path);
    REQUIRE(holds_in_child([&] {
      std::optional<Fit> fit;
      return !fails_on_full_disk(room, [&] { fit = fitted(problem, path); }) && fit &&
             fit->model.forest() == expected &&
             std::ranges::count(fit->warnings, WarningCode::checkpoint_not_saved, &Warning::code) ==
                 1;
    }));
    REQUIRE(folder.files() == (std::filesystem::exists(path) ? 1 : 0));
    resumed += std::filesystem::exists(path) ? 1 : 0;
    REQUIRE((trained(problem, path).forest() == expected));
  }
  CHECK(resumed > 0);
}

}  // namespace test
