#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

namespace cli {

/// Those that are not just the last part of the option's name.
inline constexpr auto own_flags = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"max_bins", "--bins"},
    {"delta", "--huber-delta"},
    {"weights", "--weight"},
    {"offsets", "--offset"},
    {"group_sizes", "--group"},
    {"survival_labels", "--event"},
    {"missing_marks", "--missing"},
    {"ordered", "--order"},
    {"times", "--fold-time"},
    {"metrics", "--metric"},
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

/// The flag for one of the library's options.
inline std::string flag_for(std::string_view option) {
  for (const auto& [name, flag] : own_flags) {
    if (name == option) return std::string(flag);
  }
  std::string flag = "--" + std::string(option.substr(option.rfind('.') + 1));
  std::ranges::replace(flag, '_', '-');
  return flag;
}

}  // namespace cli
