// A flag for each of the library's training options.

#include <string>
#include <type_traits>

#include "cli/flag_names.hpp"
#include "cli/flags.hpp"

namespace cli {
namespace {

std::string heading_for(std::string_view option) {
  if (option.starts_with("tree.")) return "Trees";
  if (option.starts_with("sampling.")) return "Sampling and constraints";
  return option.starts_with("classes.") ? "Loss" : "Rounds";
}

}  // namespace

void add_option_flags(CLI::App& command, spinney::TrainOptions& options) {
  // Lists name columns or classes, and choices have a flag for each, so those are added by hand.
  for_each_option(options, [&]<class Value>(const spinney::OptionInfo& info, Value& value) {
    const FlagGroup group{command, heading_for(info.name)};
    const std::string meaning(info.meaning);
    if constexpr (std::is_same_v<Value, bool>) {
      group.flag(flag_for(info.name), value, meaning);
    } else if constexpr (std::is_same_v<Value, std::optional<bool>>) {
      group.value(flag_for(info.name), value, "0|1", meaning);
    } else if constexpr (requires { value.is_given(); }) {
      group.value(flag_for(info.name), value,
                  std::is_integral_v<typename Value::value_type> ? "N" : "X", meaning);
    } else if constexpr (std::is_arithmetic_v<Value>) {
      const bool is_share = info.range == spinney::OptionInfo::Range::share;
      group.value(flag_for(info.name), value,
                  std::is_integral_v<Value> ? "N"
                  : is_share                ? "SHARE"
                                            : "X",
                  meaning);
    }
  });
  FlagGroup{command, "Trees"}.action(
      "--depth-wise", "Split the shallowest leaf first, not the best",
      [&options] { options.tree.growth = spinney::Growth::depth_wise; });
  const auto bag = [&sampling = options.sampling](double share) {
    sampling.rows = share;
    sampling.method = spinney::RowSampling::uniform;
  };
  command
      .add_option_function<double>("--bagging", bag,
                                   "As --sample, but not favouring large gradients")
      ->type_name("SHARE")
      ->group(heading_for("sampling.rows"))
      ->excludes("--sample");
}

}  // namespace cli
