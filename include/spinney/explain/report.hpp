#pragma once

// One self-contained HTML page about a model and some rows. It has no script and loads nothing.

#include <string>

#include "spinney/explain/report/options.hpp"
#include "spinney/model.hpp"

namespace spinney {

/// `rows` are best held out from training. Without labels, the parts that need them are left out.
/// They are scored by the model's own loss, under their weights, offsets and groups; the page warns
/// of any that they need and lack.
std::string html_report(const Model& model, const LabelledRows& rows,
                        const ReportOptions& options = {}, const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/report.ipp"
#endif
