#ifndef SPINNEY_COMPILED
#error "define SPINNEY_COMPILED for these files, and for every file that includes spinney"
#endif

#include "spinney/model.ipp"

namespace spinney {

template void Model::predict_row(const SparseRow<float>&, std::span<double>,
                                 const PredictOptions&) const;
template void Model::predict_row(const SparseRow<double>&, std::span<double>,
                                 const PredictOptions&) const;

}  // namespace spinney
