#include "cli/infer.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <map>
#include <set>
#include <spinney/table/labels.hpp>

#include "cli/cells.hpp"
#include "cli/columns.hpp"
#include "cli/text_columns.hpp"

namespace cli {
namespace {

using Texts = std::set<std::string, std::less<>>;

void add_text(Texts& texts, std::string_view cell) {
  if (!texts.contains(cell)) texts.emplace(cell);
}

/// The evidence on whether a column is one of numbers.
class Survey {
 public:
  void add(const CsvFile& part, std::size_t column, const std::string& remedy) {
    for (std::size_t row = 0; row < part.rows(); ++row) {
      const std::string_view cell = part.cell(row, column);
      if (spinney::spelling::is_listed_mark(cell, part.rules())) continue;
      if (const auto number = parse_number(cell, part.decimal_comma())) {
        numbers_ += std::isnan(*number) ? 0 : 1;
        truths_ += *number == 0 || *number == 1 ? 1 : 0;
        continue;
      }
      truths_ += spinney::spelling::truth(cell) ? 1 : 0;
      if (texts_++ == 0) keep_refusal(part, row, column, remedy);
      formatted_ += is_formatted_number(cell) ? 1 : 0;
      if (some_texts_.size() <= 3) add_text(some_texts_, cell);
    }
  }

  bool holds_numbers(const Shards& shards) && {
    if ((texts_ = shards.sum(texts_)) == 0) return true;
    numbers_ = shards.sum(numbers_);
    if (shards.sum(truths_) == numbers_ + texts_) return false;
    formatted_ = shards.sum(formatted_);
    shards.unite(some_texts_);
    const bool strays = numbers_ > 9 * texts_ || (numbers_ >= texts_ && some_texts_.size() <= 3);
    const std::size_t words = texts_ - formatted_;
    const bool is_unclear = strays || words == 0 || numbers_ + formatted_ > 9 * words;
    if (is_unclear && refusal_) std::rethrow_exception(refusal_);  // the other ranks hear of it
    return false;
  }

 private:
  void keep_refusal(const CsvFile& part, std::size_t row, std::size_t column,
                    const std::string& remedy) try {
    refuse_text(part, row, column, remedy);
  } catch (const Refusal&) {
    refusal_ = std::current_exception();
  }

  std::size_t numbers_ = 0;
  std::size_t texts_ = 0;
  std::size_t truths_ = 0;  // among both
  std::size_t formatted_ = 0;
  Texts some_texts_;
  std::exception_ptr refusal_;  // of the first text
};

}  // namespace

bool holds_numbers(const CsvFile& file, std::size_t column, const std::string& remedy,
                   const Shards& shards) {
  Survey survey;
  survey.add(file, column, remedy);
  return std::move(survey).holds_numbers(shards);
}

std::vector<spinney::Feature> infer_features(const CsvParts& parts,
                                             std::span<const std::string> skipped,
                                             const ColumnKinds& kinds, const Shards& shards) {
  const Texts not_features(skipped.begin(), skipped.end());
  const Texts forced(kinds.categorical.begin(), kinds.categorical.end());
  std::vector<spinney::Feature> features;
  std::vector<Survey> surveys;
  parts([&](const CsvFile& part) {
    if (features.empty()) {
      for (const Texts* names : {&not_features, &forced}) {
        for (const std::string& name : *names) (void)part.column_named(name);
      }
      for (const spinney::Feature& feature : kinds.ordered) (void)part.column_named(feature.name);
      for (const std::string& name : part.header()) {
        if (name.empty() || not_features.contains(name)) continue;
        const auto ordered = std::ranges::find(kinds.ordered, name, &spinney::Feature::name);
        features.push_back(ordered != kinds.ordered.end()
                               ? *ordered
                               : spinney::Feature{name, forced.contains(name)});
      }
      surveys.resize(features.size());
    }
    for (std::size_t j = 0; j < features.size(); ++j) {
      if (features[j].categorical || !features[j].categories.empty()) continue;
      surveys[j].add(part, part.column_named(features[j].name),
                     "; if the column holds categories, name it in --categorical; if this marks a "
                     "missing value, name it in --missing");
    }
  });
  for (std::size_t j = 0; j < features.size(); ++j) {
    features[j].categorical |= !std::move(surveys[j]).holds_numbers(shards);
  }
  read_text_features(parts, features, kinds.categorical, shards);
  return features;
}

std::vector<spinney::Feature> infer_features(const CsvFile& file,
                                             std::span<const std::string> skipped) {
  return infer_features([&file](const auto& use) { use(file); }, skipped);
}

std::vector<std::string> infer_classes(const CsvFile& file, std::size_t column,
                                       const Shards& shards) {
  Texts texts;
  // Past the limit, the labels are no classes, and there is no need to hold them all.
  for (std::size_t row = 0; row < file.rows() && texts.size() <= 10 * max_classes; ++row) {
    const std::string_view cell = file.cell(row, column);
    if (!lacks_label(cell, file.rules())) add_text(texts, cell);
  }
  shards.unite(texts);
  std::vector<std::string> labels =
      distinct_labels(std::vector(texts.begin(), texts.end()), file.rules());
  std::multimap<double, std::string> by_value;
  for (const std::string& label : labels) {
    const std::optional<double> value = spinney::spelling::quantity(label, file.decimal_comma());
    if (!value) return labels;
    if (!std::isnan(*value)) by_value.emplace(*value + 0.0, label);  // -0 is 0
  }
  labels.clear();
  for (const auto& [value, label] : by_value) {
    // A number gets its plain name, unless that could stand for another code.
    const bool is_plain =
        by_value.count(value) == 1 && std::abs(value) < 0x1p53 && !spinney::spelling::truth(label);
    labels.push_back(is_plain ? to_text(value) : label);
  }
  return labels;
}

}  // namespace cli
