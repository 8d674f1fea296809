#pragma once

// Opt-in, since it needs nlohmann/json: `Model`'s ways to load, for XGBoost's JSON and UBJSON and
// CatBoost's JSON, as well as for the formats that `Model` reads itself.

#include <cstddef>
#include <filesystem>
#include <istream>
#include <span>
#include <string>
#include <utility>

#include "spinney/io/catboost/read.hpp"
#include "spinney/io/imported.hpp"
#include "spinney/io/source.hpp"
#include "spinney/io/xgboost/read.hpp"
#include "spinney/model.hpp"

namespace spinney {

inline Model load_any_model(std::span<const std::byte> bytes) {
  const std::string_view text = detail::as_text(bytes);
  const Library maker = detail::maker_of(text);
  if (maker != Library::xgboost && maker != Library::catboost) return Model::from_bytes(bytes);
  detail::check_imported_size(text.size());
  Forest forest =
      maker == Library::xgboost ? detail::xgboost::read(text) : detail::catboost::read(text);
  detail::name_used_features(forest);
  Model model(std::move(forest));
  if (!detail::stops_at_best_round(model.forest())) return model;
  return detail::stopped_at(model, detail::best_rounds(model.forest()));
}

inline Model load_any_model(std::istream& in) {
  const std::string bytes = detail::take_model_bytes(in);
  return load_any_model(std::as_bytes(std::span(bytes)));
}

inline Model load_any_model(const std::filesystem::path& path) {
  return detail::with_model_file(path, [](auto bytes) { return load_any_model(bytes); });
}

}  // namespace spinney
