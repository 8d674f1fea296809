#pragma once

// Each way to train a model, on any of the seeded problems.

#include <optional>
#include <spinney/spinney.hpp>
#include <sstream>
#include <string>
#include <string_view>

#include "support/problems.hpp"

namespace test {

enum class Way { plain, derived, interval, automatic };

struct Trial : Problem {
  Way way = Way::plain;
};

inline Trial random_trial(int seed) {
  Trial trial{random_problem(1000 + seed), static_cast<Way>(seed % 4)};
  Random random(seed);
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
    const AutoOptions one_wave{.effort = 1,
                               .constraints = t.options.constraints,
                               .keep_going = [&](double) { return ++rounds, false; }};
    return auto_train(X, t.y, t.loss, t.data, one_wave, execution).model;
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
