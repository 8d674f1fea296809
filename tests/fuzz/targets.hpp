#pragma once

// Each target reads any bytes. It returns if they are refused with an error of the reader's own, or
// if what loads behaves. Anything else is a finding: another exception, or a sanitizer's report.

#include <string_view>

namespace fuzz {

/// The size and the checksum are mended first, so that a change reaches the parser.
void spinney_model(std::string_view bytes);
void lightgbm_model(std::string_view bytes);
void xgboost_model(std::string_view bytes);
void catboost_model(std::string_view bytes);
void libsvm_rows(std::string_view bytes);
/// The first line is a header, and the rest are rows. Tabs part the cells.
void named_values(std::string_view bytes);

}  // namespace fuzz
