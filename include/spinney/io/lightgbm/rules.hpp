#pragma once

// What LightGBM's objectives and thresholds mean, for reading and for writing.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "spinney/base/text.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail::lightgbm {

/// The link and its scale, for a name followed by options.
[[gnu::cold]] inline std::pair<Link, double> read_objective(std::string_view options) {
  const std::string_view name = take_until(options, ' ');

  const bool needs_scale = name == "binary" || name == "multiclassova";
  std::pair<Link, double> result{link_of_objective(Library::lightgbm, name), needs_scale ? 0 : 1};
  for (std::string_view option : words_of(options)) {
    if (option == "sqrt" && result.first == Link::identity && name != "huber") {
      result.first = Link::signed_square;
    }
    if (needs_scale && take_until(option, ':') == "sigmoid") {
      result.second = number_in<double>(option, "sigmoid");
    }
  }
  if (result.second <= 0)
    fail(ErrorCode::invalid_model, "the objective ", name, " needs a sigmoid above 0");
  return result;
}

inline std::string write_objective(const Forest& forest) {
  if (forest.interval)
    fail(ErrorCode::invalid_model, "LightGBM cannot hold a calibrated interval's margin");
  const Link link = forest.link;
  const std::size_t outputs = forest.outputs();
  const Origin origin = origin_of(forest);
  const NamedLoss loss = origin.loss();
  if (origin.library == Library::lightgbm && origin.own_loss.empty() &&
      origin.objective.find_first_of("=\r\n") == std::string::npos &&
      read_objective(origin.objective) == std::pair{link, forest.link_scale}) {
    return loss.parameter ? loss.name : origin.objective;
  }
  if (loss.kind != LossKind::other && !has_classes(loss.kind) && !is_survival(loss.kind) &&
      names_of(loss.kind).link == link && outputs == 1 && forest.link_scale == 1) {
    return std::string(names_of(loss.kind).of(Library::lightgbm));
  }
  if (link == Link::sigmoid && outputs == 1) return concat("binary sigmoid:", forest.link_scale);
  if (link == Link::sigmoid || link == Link::one_against_all) {
    return concat("multiclassova num_class:", outputs, " sigmoid:", forest.link_scale);
  }
  if (forest.link_scale == 1) {
    if (link == Link::softmax) return concat("multiclass num_class:", outputs);
    if (link == Link::identity) return outputs == 1 ? "regression" : "custom";
    if (link == Link::signed_square && outputs == 1) return "regression sqrt";
    if (link == Link::exp && outputs == 1) return "poisson";
    if (link == Link::softplus && outputs == 1) return "cross_entropy_lambda";
  }
  fail(ErrorCode::invalid_model, "LightGBM has no objective for the ", name(link), " link",
       forest.link_scale == 1 ? "" : ", scaled,", " with ", outputs,
       outputs == 1 ? " output" : " outputs",
       link == Link::sorted ? ", which keeps several quantiles from crossing" : "");
}

/// False if there is no floor, or if even the trees' lowest leaves keep above it.
inline bool may_reach_floor(const Forest& forest) {
  if (!forest.floor) return false;
  double lowest = forest.trees.empty() ? forest.start_scores[0] : 0;
  for (const Tree& tree : forest.trees) {
    double least = math::infinity;
    for (const Leaf& leaf : tree.leaves) least = std::min(least, leaf.value);
    lowest = math::sum(lowest, least);
  }
  lowest = link_input(forest, lowest, forest.rounds());
  return forest.link != Link::identity || forest.outputs() > 1 || lowest < *forest.floor;
}

/// LightGBM's file has no floor. Where training noted that its labels keep well away from the
/// floor, the export goes ahead with a warning.
inline void refuse_floor(const Forest& forest) {
  if (!may_reach_floor(forest) || find_note(forest.attributes, "floor_is_far") != nullptr) return;
  fail(ErrorCode::invalid_model, "LightGBM cannot hold the floor that keeps the model's ",
       "predictions from falling below ", *forest.floor, "; write it as ONNX or C, which can");
}

inline void refuse_derived(const Forest& forest) {
  if (forest.derived.empty()) return;
  fail(ErrorCode::invalid_model,
       "LightGBM's format cannot hold derived columns, and the model has ", forest.derived.size(),
       "; train it with option derived_columns off, or the flag --no-derived-columns");
}

/// LightGBM reads a value within `zero_limit` of zero as zero. This threshold sends such values
/// where zero goes, and all others where `threshold` sends them.
inline double with_zero_band(double threshold) {
  if (threshold < -zero_limit || threshold >= zero_limit) return threshold;
  return key_of(threshold) < 0 ? just_below(-zero_limit) : zero_limit;
}

/// Whether the threshold was chosen to part values that LightGBM reads as zero. XGBoost's tests
/// against 0 and against the least float lie in that band too, but they stand for zero itself.
inline bool parts_tiny_values(double threshold) {
  return threshold >= -zero_limit && threshold < zero_limit && key_of(threshold) != 0 &&
         threshold != greatest_rounding_below(0) &&
         threshold != greatest_rounding_below(from_key<float>(1));
}

}  // namespace spinney::detail::lightgbm
