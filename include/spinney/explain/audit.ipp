#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "spinney/base/option_checks.hpp"
#include "spinney/explain/audit.hpp"
#include "spinney/explain/audit/audited_loss.hpp"
#include "spinney/explain/audit/auditor.hpp"

namespace spinney {
namespace detail {

inline AuditOptions completed(AuditOptions options, const Origin& origin) {
  if (!options.l2) options.l2 = origin.l2.value_or(origin.library == Library::lightgbm ? 0 : 1);
  if (!options.learning_rate) options.learning_rate = origin.learning_rate;
  for (const auto& [name, value] : {std::pair{"gamma", options.gamma},
                                    {"l2", *options.l2},
                                    {"learning_rate", options.learning_rate.value_or(0)}}) {
    check_not_negative(value, name);
  }
  return options;
}

inline void check_recognised(const Model& model) {
  const std::string why = why_no_audit(model.forest());
  if (!why.empty()) fail(ErrorCode::invalid_model, why);
}

inline void check_audited_rows(const Model& model, const LabelledRows& rows,
                               const ErasedLoss& loss) {
  if (!loss.is_by_row()) {
    fail(ErrorCode::invalid_option, "the audit needs a loss that each row has by itself, not ",
         loss.name);
  }
  if (loss.outputs != model.outputs()) {
    fail(ErrorCode::invalid_option, "the model has ", model.outputs(),
         " outputs, but the loss has ", loss.outputs);
  }
  check_rows(model, rows, to_size(loss.targets));
  if (lack_offsets(model, rows)) fail(ErrorCode::invalid_model, audit_needs_offsets);
  const Targets targets = targets_of(rows, to_size(loss.targets));
  for (std::size_t i = 0; i < targets.labels.size(); ++i) {
    const std::size_t row = i % targets.rows();
    if (targets.weight(row) == 0 || loss.count_accepted(targets.labels.subspan(i, 1)) == 1)
      continue;
    fail(ErrorCode::invalid_data, "row ", row, ": the label must be ", loss.label_rule, ", not ",
         targets.labels[i]);
  }
}

inline GainAudit run_audit(const Model& model, const LabelledRows& rows, const AnyLoss& loss,
                           double hessian_factor, const AuditOptions& options,
                           const Execution& execution) {
  check_audited_rows(model, rows, erased(loss));
  const AuditOptions complete = completed(options, model.origin());
  const Replay replay(model.forest(), erased(loss), hessian_factor, RowOffsets(rows));
  Workers workers(execution);
  const Tally tally = tally_rows(replay, rows, workers);
  GainAudit audit = Auditor(replay, tally, complete).audit();
  if (!math::is_finite(audit.causes.sum() + audit.start_loss + audit.final_loss)) {
    fail(ErrorCode::not_finite, "the loss on these rows, or a gain in the model, is not finite");
  }
  return audit;
}

}  // namespace detail

SPINNEY_INLINE GainAudit audit_gain(const Model& model, const LabelledRows& rows,
                                    const AnyLoss& loss, const AuditOptions& options,
                                    const Execution& execution) {
  detail::check_recognised(model);
  return detail::run_audit(model, rows, loss.fitted_to(model.origin()), 1, options, execution);
}

SPINNEY_INLINE GainAudit audit_gain(const Model& model, const LabelledRows& rows,
                                    const AuditOptions& options, const Execution& execution) {
  detail::check_recognised(model);
  const std::optional<AnyLoss> loss = detail::audited_loss(model.forest());
  if (!loss) {
    detail::fail(ErrorCode::invalid_option, detail::unknown_loss(model.forest()),
                 "; pass the loss to audit_gain");
  }
  return detail::run_audit(model, rows, *loss, detail::hessian_factor(model.forest()), options,
                           execution);
}

}  // namespace spinney
