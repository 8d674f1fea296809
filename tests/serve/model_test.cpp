#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <spinney/model.hpp>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/forests.hpp"
#include "support/isas.hpp"
#include "support/plain_scores.hpp"

namespace test {
namespace {

/// From here on, any system call but the one that ends this process kills it.
bool forbid_system_calls() {
  std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)}};
  const sock_fprog filter{rules.size(), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

}  // namespace

TEST_CASE("each missing mode sends special values its own way", "[serve]") {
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

TEST_CASE("rows, batches, classes and first rounds agree under every link", "[serve]") {
  Forest forest = random_forest(1, 3, 11, 12);
  forest.link = static_cast<Link>(GENERATE(range(0, 10)));
  forest.averaged = GENERATE(false, true);
  forest.link_scale = forest.averaged ? 1.7 : 1;
  const Model model(forest);
  const RowsOf<double> X = probes(100);
  CHECK((model.predict(X, {.rounds = 4, .raw = true}) == plain_scores(forest, X, 4)));
  CHECK((model.first_rounds(4).predict(X) == model.predict(X, {.rounds = 4})));
  for (const Isa isa : supported_isas()) {
    RowsOf<double> singly(100, 3);
    for (int i = 0; i < 100; ++i)
      model.with_isa(isa).predict_row({&X(i, 0), 5}, {&singly(i, 0), 3});
    CHECK((model.with_isa(isa).predict(X) == singly));
    if (forest.classes() == 0) continue;
    const Eigen::VectorXi classes = model.predict_class(X);
    for (int i = 0; i < 100; ++i) REQUIRE(classes[i] == likeliest_class({&singly(i, 0), 3}));
  }
}

TEST_CASE("no prediction is below the floor, however the model is served or saved", "[serve]") {
  Forest forest = random_forest(3, 3, 6, 12);
  forest.link = Link::sorted;
  if (GENERATE(false, true)) forest.interval = {0.9, 0.25};
  const RowsOf<double> X = probes(100);
  const Eigen::MatrixXd free = Model(forest).predict(X);
  forest.floor = free.mean();
  const Eigen::MatrixXd expected = free.cwiseMax(*forest.floor);
  const Model model = Model::from_bytes(Model(forest).to_bytes());
  CHECK((model.predict(X) == expected && expected != free));
  CHECK((model.apply_link(model.predict(X, {.raw = true})) == expected));
  RowsOf<double> singly(100, 3);
  for (int i = 0; i < 100; ++i) model.predict_row({&X(i, 0), 5}, {&singly(i, 0), 3});
  CHECK((singly == expected));
}

TEST_CASE("LightGBM gets a model with a floor only if it keeps away from it", "[serve]") {
  Forest forest{.schema = {{{}}}, .start_scores = {0}, .trees = {{.leaves = {{1}}}}, .floor = 0};
  CHECK(Model::from_bytes(Model(forest).to_bytes(Format::lightgbm)).forest().floor == 0);
  forest.floor = 2;
  check_error(ErrorCode::invalid_model, {"floor", "below 2"},
              [&] { return Model(forest).to_bytes(Format::lightgbm); });
  forest.attributes["floor_is_far"] = "1";
  CHECK(Model::from_bytes(Model(forest).to_bytes(Format::lightgbm)).forest().floor == 2);
  check_contains(Model(forest).conversion_warnings(Format::lightgbm).at(0).message, {"no floor"});
}

TEST_CASE("a stored threshold decides the class, and survives a save", "[serve]") {
  const Model model({.schema = {{{}}},
                     .link = Link::sigmoid,
                     .start_scores = {0},
                     .trees = {{.leaves = {{-1}}}},
                     .class_threshold = 0.2});
  for (const Format format : {Format::spinney, Format::lightgbm})
    CHECK(Model::from_bytes(model.to_bytes(format)).predict_class(probes(1, 1))[0] == 1);
}

TEST_CASE("offsets go before the link, and a model that had them asks for them", "[serve]") {
  Forest forest = random_forest(4, 2, 5, 8);
  forest.link = Link::exp;
  set_origin(forest, {.has_offsets = true});
  const Model model(forest);
  const int rows = GENERATE(2, 600);
  const RowsOf<double> X = probes(rows);
  const Eigen::MatrixXd raw = model.predict(X, {.raw = true});
  const Eigen::MatrixXd offsets = Eigen::VectorXd::LinSpaced(2 * rows, -1, 1).reshaped(rows, 2);
  const Eigen::MatrixXd expected = model.apply_link(raw + offsets);
  CHECK((model.predict(X, {.offsets = offsets}) == expected));
  CHECK((model.predict(X, {.raw = true, .offsets = offsets.col(1)}) ==
         raw.colwise() + offsets.col(1)));
  CHECK((model.predict(X, {.offsets = 0}) == model.apply_link(raw)));
  const std::array own{offsets(1, 0), offsets(1, 1)};
  Eigen::RowVector2d out;
  model.predict_row({&X(1, 0), 5}, {out.data(), 2}, {.offsets = std::span<const double>(own)});
  CHECK((out == expected.row(1)));

  check_error(ErrorCode::invalid_option, {"trained with offsets"},
              [&] { return model.predict(X); });
  check_error(ErrorCode::invalid_option, {"trained with offsets"}, [&] {
    model.predict_row({&X(1, 0), 5}, {out.data(), 2});
  });
  check_error(ErrorCode::invalid_data, {"rows but 3 offsets"},
              [&] { return model.predict(X, {.offsets = std::vector(3, 0.0)}); });
  check_error(ErrorCode::invalid_data, {"not finite"},
              [&] { return model.predict(X, {.offsets = math::nan}); });
}

TEST_CASE("no rounds give the start scores, and no rows give no predictions", "[serve]") {
  const Model model(random_forest(1, 1, GENERATE(0, 3), 4));
  for (const int rows : {1, 50}) {
    CHECK(model.predict(probes(rows), {.rounds = 0, .raw = true})(0) ==
          model.forest().start_scores[0]);
  }
  CHECK(model.predict(probes(0)).rows() == 0);
}

TEST_CASE("a batch goes into the caller's buffer, on the caller's executor", "[serve]") {
  const Model model(random_forest(1, 3, 10, 20));
  const RowsOf<double> X = probes(1500);
  int jobs = 0;
  const Executor executor = [&](int count, const std::function<void(int)>& job) {
    for (int i = count; i-- > 0; ++jobs) job(i);
  };
  RowsOf<double> buffer = RowsOf<double>::Constant(1500, 5, -1);
  model.predict_into(X, buffer.middleCols(1, 3), {}, {.threads = 3, .executor = executor});
  CHECK(jobs == 3);
  CHECK((buffer.middleCols(1, 3) == model.predict(X)));
  CHECK((buffer.col(0).array() == -1 && buffer.col(4).array() == -1).all());
}

TEST_CASE("a row needs no system call, so it starts no thread and sleeps on no lock", "[serve]") {
  const Model model(random_forest(1, 1, 10, GENERATE(20, 900)));
  const RowsOf<double> X = probes(50);
  const Eigen::MatrixXd expected = model.predict(X);
  CHECK(holds_in_child([&] {
    bool right = forbid_system_calls();
    for (int i = 0; i < 50; ++i) {
      double out = 0;
      model.predict_row({&X(i, 0), 5}, {&out, 1});
      right = right && out == expected(i);
    }
    return syscall(SYS_exit_group, right ? 0 : 1) == 0;  // a sanitizer's exit makes other calls
  }));
}

TEST_CASE("eight callers share a model, each with its own round limit", "[serve]") {
  const Model model(random_forest(2, 2, 8, GENERATE(20, 900)));
  const RowsOf<double> X = probes(600);
  std::vector<RowsOf<double>> results(8, RowsOf<double>(600, 2));
  std::vector<std::thread> callers(8);
  for (int c = 0; c < 8; ++c) {
    callers[c] = std::thread([&, c] {
      const PredictOptions options{.rounds = c + 1, .raw = true};
      if (c % 2 == 0) return model.predict_into(X, results[c], options, {.threads = 1 + c / 4});
      for (int i = 0; i < 600; ++i)
        model.predict_row({&X(i, 0), 5}, {&results[c](i, 0), 2}, options);
    });
  }
  for (std::thread& caller : callers) caller.join();
  for (int c = 0; c < 8; ++c) CHECK((results[c] == plain_scores(model.forest(), X, c + 1)));
}

TEST_CASE("input of the wrong shape is refused", "[serve]") {
  Forest forest = random_forest(1, 1, 3, 4);
  forest.link = Link::identity;
  const Model model(forest);
  const std::vector<double> row(5);
  std::vector<double> out(2);
  check_error(ErrorCode::invalid_data, {"5 features", "has 4"},
              [&] { return model.predict(probes(3).leftCols(4)); });
  check_error(ErrorCode::invalid_data, {"room for 2"}, [&] { model.predict_row(row, out); });
  check_error(ErrorCode::invalid_data, {"3 x 1", "2 x 1"},
              [&] { model.predict_into(probes(3), Eigen::VectorXd::Map(out.data(), 2)); });
  check_error(ErrorCode::invalid_option, {"rounds", "not 4"},
              [&] { return model.predict(probes(3), {.rounds = 4}); });
  check_error(ErrorCode::invalid_option, {"classifier"},
              [&] { return model.predict_class(probes(3)); });
  const auto check_entries = [&](const std::vector<int>& features, std::string_view cause) {
    check_error(ErrorCode::invalid_data, {cause}, [&] {
      model.predict_row(SparseRow<double>{features, out}, {out.data(), 1});
    });
  };
  check_entries({1}, "1 features but 2 values");
  check_entries({1, 5}, "feature 5");
  check_entries({3, 3}, "must rise");
}

}  // namespace test
