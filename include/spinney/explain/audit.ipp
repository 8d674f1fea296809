#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "spinney/core/option_checks.hpp"
#include "spinney/explain/audit.hpp"
#include "spinney/explain/audit/auditor.hpp"
#include "spinney/explain/audit/model_loss.hpp"

namespace spinney {
namespace detail {

inline std::optional<double> noted_number(const Forest& forest, const std::string& key) {
  const auto found = forest.attributes.find(key);
  if (found == forest.attributes.end()) return {};
  return number_in<double>(found->second, key);
}

inline AuditOptions completed(AuditOptions options, const Forest& forest) {
  if (!options.l2) {
    const bool from_lightgbm = forest.attributes.contains("lightgbm_objective");
    options.l2 = noted_number(forest, "l2").value_or(from_lightgbm ? 0 : 1);
  }
  if (!options.learning_rate) options.learning_rate = noted_number(forest, "learning_rate");
  for (const auto& [name, value] : {std::pair{"gamma", options.gamma},
                                    {"l2", *options.l2},
                                    {"learning_rate", options.learning_rate.value_or(0)}}) {
    check_not_negative(value, name);
  }
  return options;
}

SPINNEY_INLINE GainAudit run_audit(const Model& model, const LabelledRows& rows,
                                   const RowLoss& loss, const AuditOptions& options,
                                   const Execution& execution) {
  const Forest& forest = model.forest();
  if (const std::string why = why_no_audit(forest); !why.empty())
    fail(ErrorCode::invalid_model, why);
  if (loss.outputs != forest.outputs()) {
    fail(ErrorCode::invalid_option, "the model has ", forest.outputs(),
         " outputs, but the loss has ", loss.outputs);
  }
  check_rows(model, rows);
  const Targets targets = targets_of(rows);
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    if (targets.weight(row) == 0 || loss.accepts(targets.labels[row])) continue;
    fail(ErrorCode::invalid_data, "row ", row, ": the label must be ", loss.label_rule, ", not ",
         targets.labels[row]);
  }
  const AuditOptions complete = completed(options, forest);
  const Replay replay(forest);
  Workers workers(execution);
  const Tally tally = tally_rows(replay, loss, rows, workers);
  GainAudit audit = Auditor(replay, tally, complete).audit();
  if (!math::is_finite(audit.causes.sum() + audit.start_loss + audit.final_loss)) {
    fail(ErrorCode::not_finite, "the loss on these rows, or a gain in the model, is not finite");
  }
  return audit;
}

}  // namespace detail

SPINNEY_INLINE GainAudit audit_gain(const Model& model, const LabelledRows& rows,
                                    const AuditOptions& options, const Execution& execution) {
  const std::optional<detail::RowLoss> loss = detail::loss_of(model.forest());
  if (!loss) {
    detail::fail(ErrorCode::invalid_option, detail::unknown_loss(model.forest()),
                 "; pass the loss to audit_gain");
  }
  return detail::run_audit(model, rows, *loss, options, execution);
}

}  // namespace spinney
