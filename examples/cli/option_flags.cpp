// A flag for each of the library's training options.

#include <array>
#include <string>
#include <type_traits>

#include "cli/flags.hpp"

namespace cli {
namespace {

/// Those that are not just the last part of the option's name.
constexpr auto own_flags = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tree.max_leaves", "--leaves"},
    {"tree.categorical.max_one_against_rest", "--cat-one-against-rest"},
    {"tree.categorical.max_categories", "--cat-max"},
    {"tree.categorical.min_group_rows", "--cat-min-rows"},
    {"tree.categorical.smoothing", "--cat-smoothing"},
    {"tree.categorical.l2", "--cat-l2"},
    {"sampling.rows", "--sample"},
    {"sampling.features_per_tree", "--tree-features"},
    {"sampling.features_per_node", "--node-features"},
});

std::string flag_for(std::string_view option) {
  for (const auto& [name, flag] : own_flags) {
    if (name == option) return std::string(flag);
  }
  std::string flag = "--" + std::string(option.substr(option.rfind('.') + 1));
  std::ranges::replace(flag, '_', '-');
  return flag;
}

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
