#pragma once

#include <spinney/any_model.hpp>
#include <string>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {

inline const std::string peer_models = SPINNEY_TEST_FOLDER "/peers/models/";
inline const std::string catboost_models = SPINNEY_TEST_FOLDER "/peers/catboost/";

inline Model model_from(const std::string& bytes) {
  return load_any_model(std::as_bytes(std::span(bytes)));
}

inline std::string lightgbm_text(const Model& model) {
  return std::string(detail::as_text(model.to_bytes(Format::lightgbm)));
}

/// With the first `old` replaced.
inline std::string edited(std::string text, const std::string& old, const std::string& with) {
  INFO(old);
  REQUIRE(text.find(old) != std::string::npos);
  return text.replace(text.find(old), old.size(), with);
}

inline void check_model_refused(const std::string& bytes,
                                std::initializer_list<std::string_view> cause) {
  check_error(ErrorCode::invalid_model, cause, [&] { return model_from(bytes); });
}

}  // namespace test
