#pragma once

// Reads XGBoost's JSON and UBJSON models. docs/formats.md gives the rules.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/io/xgboost/objective.hpp"
#include "spinney/io/xgboost/read_schema.hpp"
#include "spinney/io/xgboost/read_tree.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail::xgboost {

/// The loss's settings, as words to follow the objective's name; empty if it has none.
inline std::string loss_setting(const Json& objective) {
  if (const Json* aft = find(objective, "aft_loss_param")) {
    const auto text = [aft](const char* key) {
      const Json* setting = find(*aft, key);
      return setting != nullptr && setting->is_string() ? text_of(*setting, key) : "";
    };
    // XGBoost's extreme distribution is not centred on its median, and so is not spinney's.
    const std::string distribution = text("aft_loss_distribution");
    const auto scale = parsed<float>(text("aft_loss_distribution_scale"));
    const bool is_ours = scale && (distribution == "normal" || distribution == "logistic");
    return is_ours ? concat(" ", distribution, " ", *scale) : "";
  }
  for (const auto& [group, key] : {std::pair{"tweedie_regression_param", "tweedie_variance_power"},
                                   {"quantile_loss_param", "quantile_alpha"}}) {
    const Json* settings = find(objective, group);
    const Json* setting = settings == nullptr ? nullptr : find(*settings, key);
    if (setting == nullptr || !setting->is_string()) continue;
    std::string text = text_of(*setting, key);
    std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == '(' || c == ')'; });
    if (const auto value = parsed<float>(text)) return concat(" ", *value);
  }
  return "";
}

inline void read_outputs(const Json& learner, const Version& version, Forest& forest) {
  const Json& parameters = member(learner, "learner_model_param");
  const std::size_t outputs = std::max({parameter(parameters, "num_class", 0),
                                        parameter(parameters, "num_target", 1), std::size_t{1}});
  if (outputs > max_outputs) fail(ErrorCode::invalid_model, "there are over 131072 outputs");
  std::string_view list = text_of(member(parameters, "base_score"), "base_score");
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  std::vector<float> base = numbers_in<float>(list, "base_score", ',');
  if (base.size() == 1) base.assign(outputs, float{base[0]});
  if (base.size() != outputs) {
    fail(ErrorCode::invalid_model, "base_score has ", base.size(), " numbers for ", outputs,
         " outputs");
  }
  const std::string& objective =
      text_of(member(member(learner, "objective"), "name"), "the objective");
  forest.link = link_of(objective, version, outputs);
  forest.start_scores = start_scores(objective, forest.link, version, base);
  Origin origin = origin_of(forest);
  origin.library = Library::xgboost;
  origin.objective = objective + loss_setting(member(learner, "objective"));
  set_origin(forest, origin);
}

/// Early files list no rounds. The earliest do not even state the parallel trees, but the trees'
/// outputs can show them.
inline void read_places(const Json& model, Forest& forest) {
  const auto require = [](bool holds, std::string_view field) {
    if (!holds) fail(ErrorCode::invalid_model, field, " does not fit the trees");
  };
  const std::vector<std::int64_t> outputs = integers(model, "tree_info");
  const std::size_t trees = items(model, "trees").size();
  require(outputs.size() == trees, "tree_info");
  const auto first_run = std::ranges::find(outputs, 1) - outputs.begin();
  const std::size_t parallel = parameter(member(model, "gbtree_model_param"), "num_parallel_tree",
                                         first_run == std::ssize(outputs) ? 1 : to_size(first_run));
  require(parallel > 0 && parallel <= UINT32_MAX, "num_parallel_tree");
  const Rounds regular{{}, {}, forest.outputs(), parallel};
  const std::vector<std::int64_t> starts = integers(model, "iteration_indptr");
  require(starts.empty() || (starts.front() == 0 && std::ranges::is_sorted(starts) &&
                             starts.back() == std::ssize(outputs)),
          "iteration_indptr");
  for (std::size_t t = 0; t < trees; ++t) {
    require(outputs[t] >= 0 && to_size(outputs[t]) < forest.outputs(), "tree_info");
    const auto next = std::ranges::upper_bound(starts, static_cast<std::int64_t>(t));
    const std::size_t round =
        starts.empty() ? regular.round_of(t) : to_size(next - starts.begin() - 1);
    forest.places.push_back(
        {static_cast<std::uint32_t>(round), static_cast<std::uint32_t>(outputs[t])});
  }
  if (trees == 0) forest.parallel_trees = static_cast<std::uint32_t>(parallel);
}

inline Forest read(std::string_view bytes) {
  constexpr auto code = ErrorCode::invalid_model;
  const Json document = parse(bytes);
  if (find(document, "Config") != nullptr) {
    fail(code, "XGBoost's memory snapshots are not supported; use its save_model");
  }
  if (find(document, "tree_info") != nullptr) {
    fail(code, "this looks like LightGBM's dump_model, which cannot be loaded; use its save_model");
  }
  const Json& learner = member(document, "learner");
  const Json& booster = member(learner, "gradient_booster");
  const std::string& kind = text_of(member(booster, "name"), "the booster's name");
  if (kind != "gbtree" && kind != "dart")
    fail(code, "the booster ", excerpt(kind), " is not supported");
  const Json& model = member(kind == "dart" ? member(booster, "gbtree") : booster, "model");
  const Json::array_t& trees = items(model, "trees");

  const Version version = integers(document, "version");
  Forest forest{.absent_is_missing = true};
  if (const Json* notes = find(learner, "attributes"); notes != nullptr && notes->is_object()) {
    for (const auto& [key, note] : notes->items())
      forest.attributes[key] = text_of(note, "an attribute");
  }
  read_outputs(learner, version, forest);
  read_places(model, forest);
  std::vector<float> weights = floats(find(model, "weight_drop") ? model : booster, "weight_drop");
  if (weights.empty()) weights.resize(trees.size(), 1);
  if (weights.size() != trees.size())
    fail(code, "weight_drop does not have a weight for each tree");
  std::vector<double> unclaimed_starts = forest.start_scores;
  for (std::size_t t = 0; t < trees.size(); ++t) {
    try {
      const auto starts = std::span(unclaimed_starts).subspan(forest.places[t].output);
      forest.trees.push_back(TreeReader(trees[t]).read(weights[t], starts));
    } catch (const Error& error) {
      fail(code, "tree ", t, ": ", error.what());
    }
  }
  read_schema(learner, model, version, forest);
  return forest;
}

}  // namespace spinney::detail::xgboost
