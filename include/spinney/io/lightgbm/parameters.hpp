#pragma once

// The "[name: value]" lines after the trees. No prediction depends on them, but LightGBM's refit
// takes its loss from them, and not from the header.

#include <cstdint>
#include <string>
#include <string_view>

#include "spinney/model/origin.hpp"

namespace spinney::detail::lightgbm {

/// The parameter that completes an objective; empty if it needs none.
inline std::string_view setting_of(std::string_view objective) {
  if (objective == "quantile" || objective == "huber") return "alpha";
  if (objective == "tweedie") return "tweedie_variance_power";
  return objective == "fair" ? "fair_c" : "";
}

/// `rest` is what follows the colon.
[[gnu::cold]] inline void read_parameter(std::string_view key, std::string_view rest,
                                         Forest& forest) {
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  const std::string_view value = take_until(rest, ']');
  // A categorical feature that training dropped shows only here.
  if (key == "categorical_feature" &&
      value.find_first_not_of(" ,0123456789") == std::string_view::npos) {
    std::vector<Feature>& features = forest.schema.features;
    for (const std::int64_t j : numbers_in<std::int64_t>(value, key, ',')) {
      if (to_size(j) < features.size()) features[to_size(j)].categorical = true;
    }
  }
  Notes& notes = forest.attributes;
  if (key == "lambda_l2") note_l2(notes, number_in<double>(value, key));
  const std::string_view objective = note_in(notes, objective_key(Library::lightgbm));
  if (key == setting_of(objective) && parsed<double>(value))
    set_note(notes, objective_key(Library::lightgbm), concat(objective, " ", value));
}

/// Whether LightGBM's objective of this name is the loss of the last rounds, for all that is known.
inline bool is_loss_of(const Origin& origin, std::string_view objective) {
  const NamedLoss loss = origin.loss();
  if (!setting_of(objective).empty() && !loss.parameter) return false;
  return loss.name.empty() || loss.name == objective ||
         (loss.kind != LossKind::other && loss.kind == loss_kind(objective));
}

/// `objective` is the header's. A loss that LightGBM lacks is "custom", so that refit refuses it.
inline std::string parameter_lines(const Forest& forest, std::string_view objective) {
  const Origin origin = origin_of(forest);
  std::string lines;
  const auto add = [&](std::string_view key, const auto& value) {
    lines += concat("[", key, ": ", value, "]\n");
  };
  const std::string_view name = take_until(objective, ' ');
  const bool is_known = is_loss_of(origin, name);
  add("objective", is_known ? name : "custom");
  if (is_known && !setting_of(name).empty()) add(setting_of(name), *origin.loss().parameter);
  add("num_class", forest.outputs());
  if (forest.link_scale != 1) add("sigmoid", forest.link_scale);
  if (forest.link == Link::signed_square) add("reg_sqrt", 1);
  if (origin.learning_rate) add("learning_rate", *origin.learning_rate);
  if (origin.l2) add("lambda_l2", *origin.l2);

  std::string categorical;
  for (std::size_t j = 0; j < forest.schema.features.size(); ++j) {
    if (forest.schema.features[j].categorical) categorical += concat(",", j);
  }
  if (!categorical.empty()) add("categorical_feature", categorical.substr(1));
  return concat("\nparameters:\n", lines, "\nend of parameters\n");
}

}  // namespace spinney::detail::lightgbm
