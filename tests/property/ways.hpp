#pragma once

// Each way to train a model, on any of the seeded problems.

#include <optional>
#include <spinney/spinney.hpp>
#include <sstream>
#include <string>
#include <string_view>

#include "auto/plots.hpp"
#include "support/problems.hpp"

namespace test {

enum class Way { plain, derived, interval, automatic };

struct Trial : Problem {
  Way way = Way::plain;
  /// `auto_train` is cancelled after one wave, unless it is to distil a model.
  AutoOptions automatic = {.effort = 1};
  bool distils = false;
};

/// A table with enough to learn for a search or a budget to matter, and with some awkward values.
inline Problem learnable_problem(int seed, int rows) {
  const Table table = plots(seed, rows);
  Random random(seed);
  Problem problem{table.X, table.y, table.options, SquaredError{}, random_options(random)};
  for (int i = 0; i < rows / 20; ++i)
    problem.X(random.below(rows), random.below(3)) = awkward_value(random.below(6), random);
  if (random.chance(0.5)) {
    problem.loss = Softmax{3};
    problem.y = table.classes(3);
  }
  return problem;
}

inline Trial random_trial(int seed) {
  const bool searches = seed % 32 == 7;
  const bool is_tight = seed % 16 == 3;
  Trial trial{searches || is_tight ? learnable_problem(seed, searches ? 600 : 200)
                                   : random_problem(1000 + seed),
              static_cast<Way>(seed % 4)};
  Random random(seed);
  if (searches) trial.automatic.effort = 2;
  if (seed % 8 == 3) trial.automatic.max_bytes = is_tight ? 1200 : Random(seed).one_of({100, 600});
  trial.distils = seed % 64 == 3;
  trial.options.rounds = 3;
  if (random.chance(0.25)) {
    std::vector<double> offsets(trial.y.rows());
    for (double& offset : offsets) offset = random.signed_unit();
    trial.data.offsets = offsets;
  }
  return trial;
}

/// A model, or else an error.
struct Attempt {
  std::optional<Model> model = {};
  ErrorCode code = {};
  std::string message = {};
  /// That this call ran, or waves of them in `auto_train`.
  int rounds = 0;

  [[nodiscard]] std::string text() const {
    std::ostringstream bytes;
    if (model) model->save(bytes);
    return model ? bytes.str() : message;
  }
};

struct Conditions {
  Execution execution = {.threads = 1};
  std::string checkpoint = {};
  int cancel_after = 100;
};

inline Model train_by_way(const Trial& t, const MatrixView& X, const Conditions& conditions,
                          int& rounds) {
  const Execution& execution = conditions.execution;
  const Monitor monitor{
      .keep_going = [&](const Progress&) { return ++rounds < conditions.cancel_after; },
      .checkpoint = {conditions.checkpoint}};
  if (t.way == Way::automatic) {
    AutoOptions options = t.automatic;
    options.constraints = t.options.constraints;
    options.keep_going = [&](double) { return ++rounds, t.distils; };
    return auto_train(X, t.y, t.loss, t.data, options, execution).model;
  }
  const DerivedOptions derived{.left_alone = t.options.constraints.decreasing};
  const Dataset data = t.way == Way::derived
                           ? with_derived_columns(X, t.y, t.loss, t.data, derived, execution)
                           : Dataset(X, t.y, t.data, execution);
  return t.way == Way::interval ? train_interval(data, {0.5}, t.options, monitor, execution).model
                                : train(data, t.loss, t.options, monitor, execution).model;
}

inline Attempt attempt(const Trial& trial, const MatrixView& X, const Conditions& conditions = {}) {
  Attempt outcome;
  try {
    outcome.model = train_by_way(trial, X, conditions, outcome.rounds);
  } catch (const Error& error) {
    outcome.code = error.code();
    outcome.message = error.what();
  }
  return outcome;
}

inline bool names_any(std::string_view message, std::initializer_list<std::string_view> causes) {
  for (const std::string_view cause : causes) {
    if (message.find(cause) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace test
