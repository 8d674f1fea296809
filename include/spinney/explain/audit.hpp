#pragma once

// The gain audit: what each split claimed, beside what it did to the loss on some rows.

#include "spinney/explain/audit/account.hpp"
#include "spinney/loss/any_loss.hpp"
#include "spinney/model.hpp"
#include "spinney/table/labelled_rows.hpp"

namespace spinney {

/// Replays the model's rounds on `rows`, which may be the training rows or others. A model that
/// was trained with offsets needs theirs.
GainAudit audit_gain(const Model& model, const LabelledRows& rows, const AnyLoss& loss,
                     const AuditOptions& options = {}, const Execution& execution = {});

template <PointLoss L>
GainAudit audit_gain(const Model& model, const LabelledRows& rows, const L& loss,
                     const AuditOptions& options = {}, const Execution& execution = {}) {
  return audit_gain(model, rows, AnyLoss(loss), options, execution);
}

/// The same, for the loss that the model says it was trained on.
GainAudit audit_gain(const Model& model, const LabelledRows& rows, const AuditOptions& options = {},
                     const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/audit.ipp"
#endif
