#pragma once

#include <memory>

#include "spinney/data/bin_store.hpp"
#include "spinney/data/binning.hpp"
#include "spinney/data/row_data.hpp"

namespace spinney::detail {

/// What a `Dataset` holds.
struct DatasetContents {
  std::shared_ptr<const Binning> binning;
  RowData row_data;
  BinStore store;
};

}  // namespace spinney::detail
