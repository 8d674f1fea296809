#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/fit/derive/derived_dataset.hpp"
#include "spinney/fit/derive/deriver.hpp"
#include "spinney/table/total_row.hpp"

namespace spinney {

SPINNEY_INLINE Dataset with_derived_columns(const MatrixView& X, Numbers y, const AnyLoss& loss,
                                            const DatasetOptions& options,
                                            const DerivedOptions& derived,
                                            const Execution& execution) {
  using namespace detail;
  check_can_derive(loss, options, execution, "with_derived_columns");
  const Dataset raw = dataset_of(X, y, options, execution);
  if (const std::string why = Deriver::why_not_for(raw); !why.empty())
    fail(ErrorCode::invalid_option, "columns cannot be derived, since ", why);
  refuse_total_row(raw.targets());
  const Objective objective(loss, raw, {});
  const Parts parts = stratified_parts(
      raw.targets(), copies_by_value(raw, X, y, options, execution), 5, derived.seed);
  const Deriver deriver = [&] {
    try {
      Workers workers(execution);
      return Deriver(X, objective, derived, parts, std::array{parts.all()}, workers);
    } catch (const Cancelled&) {
      fail(ErrorCode::invalid_option, "option keep_going cancelled the deriving of columns");
    }
  }();

  std::vector<double> wide = deriver.matrix(0, rows_in({0, deriver.columns()}));
  for (std::size_t j = 0; j < X.columns(); ++j) {
    if (deriver.role(j) == Role::replaced) std::fill_n(&wide[j * X.rows()], X.rows(), math::nan);
  }
  DatasetOptions unnamed = options;
  unnamed.feature_names.clear();
  const DerivedInputs inputs{raw.schema(), deriver.derived(), deriver.sees_labels()};
  return dataset_of(MatrixView::of_columns(wide.data(), X.rows(), deriver.columns(), X.rows()),
                    std::move(y), unnamed, execution, &inputs);
}

}  // namespace spinney
