#pragma once

#include <optional>
#include <string>

#include "cli/commands.hpp"

namespace cli {

struct RefitArguments : ScoreArguments {
  std::string out;
  std::string label;
  std::string event;
  std::optional<double> learning_rate;
  std::optional<double> l2;
};

void refit(const RefitArguments& arguments);

}  // namespace cli
