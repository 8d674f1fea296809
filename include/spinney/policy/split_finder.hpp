#pragma once

#include "spinney/core/grow/split_finder.hpp"
#include "spinney/policy/tree_options.hpp"

namespace spinney {

/// The core's split finder, for use by itself.
class SplitFinder : public detail::BasicSplitFinder {
 public:
  explicit SplitFinder(const TreeOptions& options = {})
      : BasicSplitFinder(detail::settings_of(options)) {
    detail::check(options);
  }
};

}  // namespace spinney
