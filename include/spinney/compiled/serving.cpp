#include "spinney/compiled/tables.hpp"
#include "spinney/model.ipp"

namespace spinney {

#define SPINNEY_INSTANTIATE(...)                                                                   \
  template void detail::write_predictions(const Model&, const __VA_ARGS__&, const PredictOptions&, \
                                          const Execution&, detail::Destination);                  \
  template void detail::write_classes(const Model&, const __VA_ARGS__&, const PredictOptions&,     \
                                      const Execution&, int*);                                     \
  template void detail::write_leaves(const Model&, const __VA_ARGS__&, std::size_t,                \
                                     const Execution&, int*);
SPINNEY_FOR_EACH_TABLE(SPINNEY_INSTANTIATE)
#undef SPINNEY_INSTANTIATE

template void Model::predict_row(const SparseRow<float>&, std::span<double>,
                                 const PredictOptions&) const;
template void Model::predict_row(const SparseRow<double>&, std::span<double>,
                                 const PredictOptions&) const;

}  // namespace spinney
