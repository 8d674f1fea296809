#pragma once

#include <string_view>
#include <vector>

#include "spinney/base/defaulted.hpp"
#include "spinney/base/option_checks.hpp"

namespace spinney {

/// One option, as `for_each_option` shows it.
struct OptionInfo {
  enum class Range { any, from_0, from_1, from_2, above_0, share };

  /// Its path within the options, such as "tree.max_leaves".
  std::string_view name;
  Range range;
  std::string_view meaning;
  /// Whether a checkpoint must have the same value. The others change no tree, or are compared
  /// round by round.
  bool shapes_trees = true;
};

namespace detail {

/// Shown each option, it throws at one that is out of range.
struct CheckRange {
  void operator()(const OptionInfo& info, int value) const {
    if (info.range == OptionInfo::Range::any) return;
    check_at_least(value,
                   info.range == OptionInfo::Range::from_2   ? 2
                   : info.range == OptionInfo::Range::from_1 ? 1
                                                             : 0,
                   info.name);
  }

  [[gnu::noinline]] void operator()(const OptionInfo& info, double value) const {
    if (info.range == OptionInfo::Range::from_0) check_not_negative(value, info.name);
    if (info.range == OptionInfo::Range::above_0) check_positive(value, info.name);
    if (info.range != OptionInfo::Range::share) return;
    check_option(value > 0 && value <= 1, info.name, "above 0 and at most 1", value);
  }

  void operator()(const OptionInfo& info, const std::vector<double>& values) const {
    for (const double value : values) (*this)(info, value);
  }

  template <class Number>
  void operator()(const OptionInfo& info, const Defaulted<Number>& option) const {
    (*this)(info, option.value());
  }

  template <class Other>
  void operator()(const OptionInfo& /*info*/, const Other& /*value*/) const {}
};

}  // namespace detail

}  // namespace spinney
