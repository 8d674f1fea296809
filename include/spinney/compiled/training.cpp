#include "spinney/boost/booster.ipp"
#include "spinney/boost/cross_validation.ipp"
#include "spinney/boost/folds.ipp"
#include "spinney/boost/train.ipp"
#include "spinney/compiled/tables.hpp"
#include "spinney/data/dataset.ipp"

namespace spinney {

#define SPINNEY_INSTANTIATE(...)                                                   \
  template void Dataset::bin(const __VA_ARGS__&, Numbers, const DatasetOptions&,   \
                             const Execution&);                                    \
  template Dataset Dataset::on_these_bins(const __VA_ARGS__&, Numbers, RowOptions, \
                                          const Execution&) const;
SPINNEY_FOR_EACH_TABLE(SPINNEY_INSTANTIATE)
SPINNEY_INSTANTIATE(Batches)
#undef SPINNEY_INSTANTIATE

#define SPINNEY_INSTANTIATE(...) template void BatchSink::take(const __VA_ARGS__&);
SPINNEY_FOR_EACH_TABLE(SPINNEY_INSTANTIATE)
#undef SPINNEY_INSTANTIATE

}  // namespace spinney
