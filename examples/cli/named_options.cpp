#include "cli/named_options.hpp"

#include <algorithm>
#include <spinney/table/distinct_labels.hpp>

#include "cli/cells.hpp"

namespace cli {
namespace {

std::vector<std::string> items_of(std::string_view list) {
  std::vector<std::string> items = split_cells(list, ',');
  std::erase(items, "");
  return items;
}

std::vector<double> class_weights(std::span<const std::string> pairs,
                                  std::span<const std::string> classes) {
  std::vector<double> weights(pairs.empty() ? 0 : classes.size(), 1);
  const spinney::LabelIndex index(classes, {.pads_numbers = true});
  const auto class_in = [&](const std::string& pair) {
    return index.find(pair.substr(0, pair.rfind('=')));
  };
  const auto is_one_pair = [&](const std::string& list) { return class_in(list).has_value(); };
  for (const std::string& pair : split_lists(pairs, is_one_pair)) {
    const std::size_t equals = std::min(pair.rfind('='), pair.size());
    const std::optional<std::size_t> place = class_in(pair);
    const auto weight = parse_number(pair.substr(std::min(equals + 1, pair.size())), false);
    if (!place || !(weight > 0.0)) {
      throw Refusal("--class-weight " + in_quotes(pair) +
                    " must be one of the classes, then = and a number above 0");
    }
    weights[*place] = *weight;
  }
  return weights;
}

}  // namespace

std::vector<spinney::Feature> ordered_features(std::span<const std::string> orders) {
  std::vector<spinney::Feature> features;
  for (const std::string& order : orders) {
    const std::size_t equals = order.find('=');
    const std::vector<std::string> labels = items_of(order.substr(equals + 1));
    if (equals == std::string::npos || labels.size() < 2 ||
        spinney::distinct_labels(labels).size() != labels.size()) {
      throw Refusal("--order " + in_quotes(order) +
                    " must be a column, then = and its values from the lowest, each once");
    }
    features.push_back({order.substr(0, equals), false, labels});
  }
  return features;
}

spinney::TrainOptions named_options(const LearnArguments& arguments, const DataFile& file,
                                    const spinney::Schema& schema) {
  const auto features_in = [&](const std::vector<std::string>& names, bool need_order) {
    std::vector<int> features;
    for (const std::string& name : file.names_in(names)) {
      features.push_back(file.find_feature(schema, name));
      if (!need_order || !schema.features[features.back()].categorical) continue;
      throw Refusal(in_quotes(name) +
                    " is categorical, and so has no order to follow; give it one with --order");
    }
    return features;
  };
  spinney::TrainOptions options = arguments.options;
  options.constraints = {features_in(arguments.increasing, true),
                         features_in(arguments.decreasing, true)};
  for (const std::string& list : arguments.interactions) {
    options.constraints.interactions.push_back(features_in(items_of(list), false));
  }
  options.classes.weights = class_weights(arguments.class_weights, schema.class_labels);
  if (arguments.decay) options.schedule = spinney::exponential_decay(*arguments.decay);
  return options;
}

}  // namespace cli
