#pragma once

#include <memory>

#include "spinney/data/bin_store.hpp"
#include "spinney/data/binning.hpp"
#include "spinney/data/row_facts.hpp"

namespace spinney::detail {

/// What a `Dataset` holds.
struct DatasetContents {
  std::shared_ptr<const Binning> binning;
  RowFacts facts;
  BinStore store;
};

}  // namespace spinney::detail
