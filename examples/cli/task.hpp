#pragma once

#include <spinney/loss/any_loss.hpp>
#include <spinney/model/forest.hpp>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace cli {

/// What is to be learned.
struct Task {
  spinney::LossKind kind;
  /// The short one.
  std::string name;
  spinney::AnyLoss loss;
  /// Empty unless the one label column holds classes.
  std::vector<std::string> classes;
  /// Those that the flags name, or else the loss's own.
  std::vector<spinney::Metric> metrics;
  spinney::LossParameters parameters;
};

/// If no flag and no model names the loss, it goes by the labels, and says what it chose.
Task choose_task(const CsvFile& notes, const LearnArguments& arguments, bool has_groups,
                 const spinney::Forest* start);

}  // namespace cli
