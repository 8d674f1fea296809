#pragma once

// The gain audit: what each split claimed, beside what it did to the loss on some rows.

#include "spinney/explain/audit/account.hpp"
#include "spinney/explain/audit/row_loss.hpp"
#include "spinney/explain/labelled_rows.hpp"
#include "spinney/model.hpp"

namespace spinney {

namespace detail {
GainAudit run_audit(const Model& model, const LabelledRows& rows, const RowLoss& loss,
                    const AuditOptions& options, const Execution& execution);
}  // namespace detail

/// Replays the model's rounds on `rows`, which may be the training rows or others.
template <PointLoss L>
GainAudit audit_gain(const Model& model, const LabelledRows& rows, const L& loss,
                     const AuditOptions& options = {}, const Execution& execution = {}) {
  return detail::run_audit(model, rows, detail::RowLoss(loss), options, execution);
}

/// The same, for the loss that the model says it was trained on.
GainAudit audit_gain(const Model& model, const LabelledRows& rows, const AuditOptions& options = {},
                     const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/audit.ipp"
#endif
