#pragma once

#include <memory>

#include "spinney/core/bins/binned_rows.hpp"
#include "spinney/fit/data/binning.hpp"

namespace spinney::detail {

/// What a `Dataset` holds.
struct DatasetContents : BinnedRows {
  std::shared_ptr<const Binning> binning;
};

}  // namespace spinney::detail
