#include "cli/infer.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <set>

#include "cli/cells.hpp"
#include "cli/columns.hpp"
#include "cli/match_columns.hpp"

namespace cli {
namespace {

using Texts = std::set<std::string, std::less<>>;

void add_text(Texts& texts, std::string_view cell) {
  if (!is_missing(cell) && !texts.contains(cell)) texts.emplace(cell);
}

/// The evidence on whether a column is one of numbers.
class Survey {
 public:
  void add(const CsvFile& part, std::size_t column, const std::string& remedy) {
    for (std::size_t row = 0; row < part.rows(); ++row) {
      const std::string_view cell = part.cell(row, column);
      if (const auto number = parse_number(cell, part.decimal_comma())) {
        numbers_ += std::isnan(*number) ? 0 : 1;
        continue;
      }
      if (texts_++ == 0) keep_refusal(part, row, column, remedy);
      formatted_ += is_formatted_number(cell) ? 1 : 0;
      if (some_texts_.size() <= 3) add_text(some_texts_, cell);
    }
  }

  bool holds_numbers(const Shards& shards) && {
    if ((texts_ = shards.sum(texts_)) == 0) return true;
    numbers_ = shards.sum(numbers_);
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
                                             std::span<const std::string> categorical,
                                             const Shards& shards) {
  const Texts not_features(skipped.begin(), skipped.end());
  const Texts forced(categorical.begin(), categorical.end());
  std::vector<spinney::Feature> features;
  std::vector<Survey> surveys;
  parts([&](const CsvFile& part) {
    if (features.empty()) {
      for (const Texts* names : {&not_features, &forced}) {
        for (const std::string& name : *names) (void)part.column_named(name);
      }
      for (const std::string& name : part.header()) {
        if (name.empty() || not_features.contains(name)) continue;
        features.push_back({name, forced.contains(name)});
      }
      surveys.resize(features.size());
    }
    for (std::size_t j = 0; j < features.size(); ++j) {
      if (features[j].categorical) continue;
      surveys[j].add(part, part.column_named(features[j].name),
                     "; if the column holds categories, name it in --categorical");
    }
  });
  for (std::size_t j = 0; j < features.size(); ++j) {
    features[j].categorical |= !std::move(surveys[j]).holds_numbers(shards);
  }
  if (std::ranges::none_of(features, &spinney::Feature::categorical)) return features;

  std::vector<Texts> texts(features.size());
  parts([&](const CsvFile& part) {
    for (std::size_t j = 0; j < features.size(); ++j) {
      const std::size_t column = part.column_named(features[j].name);
      for (std::size_t row = 0; features[j].categorical && row < part.rows(); ++row) {
        add_text(texts[j], part.cell(row, column));
      }
    }
  });
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (features[j].categorical) shards.unite(texts[j]);
    features[j].categories.assign(texts[j].begin(), texts[j].end());
  }
  return features;
}

std::vector<spinney::Feature> infer_features(const CsvFile& file,
                                             std::span<const std::string> skipped) {
  return infer_features([&file](const auto& use) { use(file); }, skipped);
}

void add_new_categories(const CsvParts& parts, std::vector<spinney::Feature>& features,
                        std::span<const std::string> ignored, const Shards& shards) {
  std::vector<Texts> fresh(features.size());
  parts([&](const CsvFile& part) {
    const std::vector<std::size_t> columns = match_columns(part, features, ignored);
    std::vector<double> codes(part.rows());
    for (std::size_t j = 0; j < features.size(); ++j) {
      if (features[j].categories.empty()) continue;
      read_codes(part, columns[j], features[j].categories, codes.data());
      for (std::size_t row = 0; row < part.rows(); ++row) {
        if (std::isnan(codes[row])) add_text(fresh[j], part.cell(row, columns[j]));
      }
    }
  });
  for (std::size_t j = 0; j < features.size(); ++j) {
    std::vector<std::string>& known = features[j].categories;
    if (!known.empty()) shards.unite(fresh[j]);
    known.insert(known.end(), fresh[j].begin(), fresh[j].end());
  }
}

std::vector<std::string> infer_classes(const CsvFile& file, std::size_t column,
                                       const Shards& shards) {
  Texts texts;
  // Past the limit, the labels are no classes, and there is no need to hold them all.
  for (std::size_t row = 0; row < file.rows() && texts.size() <= 10 * max_classes; ++row) {
    add_text(texts, file.cell(row, column));
  }
  shards.unite(texts);
  std::set<double> numbers;
  for (const std::string& text : texts) {
    const std::optional<double> number = parse_number(text, file.decimal_comma());
    if (!number) return {texts.begin(), texts.end()};
    if (!std::isnan(*number)) numbers.insert(*number + 0.0);  // -0 is 0
  }
  std::vector<std::string> classes;
  classes.reserve(numbers.size());
  for (const double number : numbers) classes.push_back(to_text(number));
  return classes;
}

}  // namespace cli
