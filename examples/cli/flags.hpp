#pragma once

// The flags that several commands share, in the groups that --help shows.

#include <CLI/CLI.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace cli {

/// Adds flags to a command under one heading.
struct FlagGroup {
  CLI::App& command;
  std::string heading;

  template <class Value>
  CLI::Option* value(const std::string& flag, Value& place, const std::string& type,
                     const std::string& meaning) const {
    return command.add_option(flag, place, meaning)->type_name(type)->group(heading);
  }

  /// Only a flag that is on the command line counts as given.
  template <class Number>
  CLI::Option* value(const std::string& flag, spinney::Defaulted<Number>& place,
                     const std::string& type, const std::string& meaning) const {
    const auto give = [&place](Number number) { place = number; };
    return command.add_option_function<Number>(flag, give, meaning)
        ->default_str((std::ostringstream() << place.value()).str())
        ->type_name(type)
        ->group(heading);
  }

  /// Its values are split at their commas later, once it is known which names hold one.
  CLI::Option* list(const std::string& flag, std::vector<std::string>& place,
                    const std::string& type, const std::string& meaning) const {
    return value(flag, place, type, meaning + "; repeatable")
        ->allow_extra_args(false)
        ->default_str("");
  }

  template <class Value>
  CLI::Option* flag(const std::string& flag, Value& place, const std::string& meaning) const {
    return command.add_flag(flag, place, meaning)->group(heading);
  }

  void action(const std::string& flag, const std::string& meaning,
              const std::function<void()>& act) const {
    command.add_flag_callback(flag, act, meaning)->group(heading);
  }
};

void add_option_flags(CLI::App& command, spinney::TrainOptions& options);
void add_model_flags(CLI::App& command, ModelOptions& options);
void add_weight_flags(const FlagGroup& group, RowArguments& rows);
void add_offset_flags(const FlagGroup& group, RowArguments& rows);
void add_reading_flags(CLI::App& command, ReadingOptions& reading, int& threads);
void add_learning_flags(CLI::App& command, LearnArguments& arguments);
void add_train_flags(CLI::App& command, TrainArguments& arguments);

/// Once they are parsed: refuses those that --auto cannot honour, and sets the defaults that depend
/// on other flags.
void settle_train_flags(const CLI::App& command, TrainArguments& arguments);

}  // namespace cli
