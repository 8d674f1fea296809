#pragma once

#include <memory>

#include "spinney/core/bins/bin_store.hpp"
#include "spinney/core/bins/row_data.hpp"
#include "spinney/fit/data/binning.hpp"

namespace spinney::detail {

/// What a `Dataset` holds.
struct DatasetContents {
  std::shared_ptr<const Binning> binning;
  RowData row_data;
  BinStore store;
};

}  // namespace spinney::detail
