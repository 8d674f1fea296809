#pragma once

// CatBoost's category statistics as derived columns. Lookups number the combinations that training
// saw, a factor at a time, and each statistic is a lookup of that number.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/io/catboost/features.hpp"

namespace spinney::detail::catboost {

inline constexpr std::string_view how_to_combine_less =
    "; train with a lower max_ctr_complexity, such as 1";

class StatisticsReader {
 public:
  StatisticsReader(const Features& features, const CountTables& tables, Forest& forest)
      : features_(features), tables_(tables), forest_(forest) {}

  /// Adds the columns to the forest, and returns that of each statistic.
  std::vector<std::uint32_t> read(const Json::array_t& statistics, std::size_t file_bytes) && {
    std::vector<Combination*> owners;
    for (const Json& statistic : statistics) owners.push_back(&combination_of(statistic));
    check_work(file_bytes);
    for (auto& [columns, combination] : combinations_) number(combination);
    std::vector<std::uint32_t> columns;
    for (std::size_t s = 0; s < statistics.size(); ++s)
      columns.push_back(add_statistic(statistics[s], *owners[s]));
    return columns;
  }

 private:
  static constexpr std::size_t most_factors = 32;
  static constexpr std::array<std::uint64_t, 2> no_yes{0, 1};
  static constexpr std::array<std::uint64_t, 2> yes_no{1, 0};

  struct Combination {
    std::vector<Factor> factors = {};
    std::set<const CountTable*> tables = {};
    std::size_t statistics = 0;
    /// The column that tells the keys apart, and its value for each key.
    std::uint32_t column = 0;
    std::map<std::uint64_t, std::uint64_t> number_by_key = {};

    /// This is an upper bound, since its tables usually share their keys.
    [[nodiscard]] std::size_t keys() const {
      std::size_t most = 0;
      for (const CountTable* table : tables) most += table->counts_by_key.size();
      return most;
    }
  };

  [[nodiscard]] const CountTable& table_of(const Json& statistic) const {
    return tables_.at(text_field(statistic, "identifier"));
  }

  Combination& combination_of(const Json& statistic) {
    const Json::array_t& parts = items(statistic, "elements");
    if (parts.empty() || parts.size() > most_factors)
      refuse("a category statistic must have from 1 to ", most_factors, " elements");
    std::vector<Factor> factors;
    std::vector<std::uint32_t> columns;
    for (const Json& part : parts) {
      factors.push_back(factor_of(part));
      columns.push_back(factors.back().column);
    }
    Combination& combination = combinations_[columns];
    combination.factors = factors;
    combination.tables.insert(&table_of(statistic));
    ++combination.statistics;
    return combination;
  }

  Factor factor_of(const Json& part) {
    const std::string& kind = text_field(part, "combination_element");
    if (kind == "cat_feature_value") return features_.factor(part);
    if (kind == "float_feature") return numeric_factor(features_.numeric_test(part));
    if (kind != "cat_feature_exact_value")
      refuse("the combination_element ", excerpt(kind), " is not supported");
    const auto [column, code] = features_.one_hot_test(part);
    const std::string& label = forest_.schema.features[column].categories[to_size(code)];
    return {add_test({concat(name_of(column), " = ", excerpt(label)),
                      Derivation::lookup,
                      {column},
                      {1, 0},
                      {to_size(code)}}),
            no_yes};
  }

  /// Clamped between the threshold and the next double, and scaled, a value is 0 or 1. A missing
  /// one is 0, so that must be its side.
  Factor numeric_factor(const Node& test) {
    const double low = test.threshold;
    const double high = -just_below(-low);
    const double origin = test.missing_left ? low : high;
    const double other = test.missing_left ? high : low;
    return {add_test({concat(name_of(test.feature),
                             test.missing_left ? " > " : " <= ", static_cast<float>(low)),
                      Derivation::standard,
                      {test.feature},
                      {low, high, origin, 1 / (other - origin)}}),
            test.missing_left ? no_yes : yes_no};
  }

  /// Many combinations may share it.
  std::uint32_t add_test(const DerivedColumn& test) {
    const auto known = std::ranges::find(forest_.derived, test);
    if (known == forest_.derived.end()) return add(test);
    return static_cast<std::uint32_t>(forest_.columns() - to_size(forest_.derived.end() - known));
  }

  std::uint32_t add(DerivedColumn column) {
    check_columns(forest_.columns() + 1);
    forest_.derived.push_back(std::move(column));
    return static_cast<std::uint32_t>(forest_.columns() - 1);
  }

  static void check_columns(std::size_t count) {
    if (count <= max_columns_with_derived) return;
    refuse("the features and their category statistics would take over ", max_columns_with_derived,
           " columns", how_to_combine_less);
  }

  /// Time and memory stay in proportion to the file.
  void check_work(std::size_t file_bytes) const {
    constexpr double steps_a_byte = 64;
    constexpr double free_steps = 1 << 22;
    constexpr double most_steps = 0x1p32;
    double steps = 0;
    std::size_t columns = forest_.columns();
    for (const auto& [sources, combination] : combinations_) {
      const std::size_t own = sources.size() - 1 + combination.statistics;
      columns += own;
      const KeySearch search(combination.factors, combination.keys());
      steps += search.fits_memory() ? search.steps() : math::infinity;
      for (const CountTable* table : combination.tables) {
        const std::size_t counts = own * table->counts_by_key.size() * table->width;
        steps += math::product(KeySearch::steps_to_store, static_cast<double>(counts));
      }
    }
    check_columns(columns);
    const double earned = math::product(steps_a_byte, static_cast<double>(file_bytes));
    if (steps <= std::min(free_steps + earned, most_steps)) return;
    refuse(
        "the model's combinations of categories have too many labels to work out which of them "
        "its statistics are for",
        how_to_combine_less);
  }

  void number(Combination& combination) {
    const std::vector<Factor>& factors = combination.factors;
    for (const CountTable* table : combination.tables) {
      for (const auto& [key, counts] : table->counts_by_key) combination.number_by_key[key] = 0;
    }
    std::vector<std::uint64_t> keys;
    for (const auto& [key, unset] : combination.number_by_key) keys.push_back(key);
    if (keys.size() > no_category) refuse("a category statistic has over 16777216 keys");
    const auto codes = KeySearch(factors, keys.size()).codes_of(keys);
    if (!codes) refuse("the file lacks some labels of its categories", how_to_save_labels);

    std::vector<std::uint64_t> numbers(keys.size());
    for (std::size_t f = 0; f < factors.size(); ++f) {
      for (std::size_t k = 0; k < keys.size(); ++k)
        numbers[k] = numbers[k] << 32 | (*codes)[k * factors.size() + f];
      combination.column =
          f == 0 ? factors[0].column
                 : add_numbering(concat("combination", names_of(std::span(factors).first(f + 1))),
                                 {combination.column, factors[f].column}, numbers);
    }
    for (std::size_t k = 0; k < keys.size(); ++k) combination.number_by_key[keys[k]] = numbers[k];
  }

  /// Replaces each pair by its place among the distinct ones. Any other pair has no code.
  std::uint32_t add_numbering(std::string name, std::vector<std::uint32_t> sources,
                              std::vector<std::uint64_t>& pairs) {
    DerivedColumn column{std::move(name), Derivation::lookup, std::move(sources), {}, pairs};
    std::sort(column.keys.begin(), column.keys.end());
    column.keys.erase(std::unique(column.keys.begin(), column.keys.end()), column.keys.end());
    for (std::size_t i = 0; i < column.keys.size(); ++i)
      column.numbers.push_back(static_cast<double>(i));
    column.numbers.push_back(-1);
    for (std::uint64_t& pair : pairs) pair = place_of_key(column.keys, pair);
    return add(std::move(column));
  }

  std::uint32_t add_statistic(const Json& statistic, const Combination& combination) {
    const CountTable& table = table_of(statistic);
    const Formula formula(statistic, table);
    std::map<std::uint64_t, double> values;
    for (const auto& [key, counts] : table.counts_by_key)
      values[combination.number_by_key.at(key)] = formula(counts);
    DerivedColumn column{concat(text_field(statistic, "ctr_type"), names_of(combination.factors)),
                         Derivation::lookup,
                         {combination.column}};
    for (const auto& [number, value] : values) {
      column.keys.push_back(number);
      column.numbers.push_back(value);
    }
    column.numbers.push_back(formula(std::vector<double>(table.width)));
    return add(std::move(column));
  }

  [[nodiscard]] std::string name_of(std::size_t column) const {
    const std::vector<Feature>& features = forest_.schema.features;
    if (column >= features.size()) return forest_.derived[column - features.size()].name;
    const std::string& name = features[column].name;
    constexpr std::size_t longest = 100;  // a name is repeated in thousands of others
    return name.empty() || name.size() > longest ? concat("column ", column) : name;
  }

  [[nodiscard]] std::string names_of(std::span<const Factor> factors) const {
    std::string names;
    for (const Factor& factor : factors)
      names.append(names.empty() ? "(" : ", ") += name_of(factor.column);
    return names + ")";
  }

  const Features& features_;
  const CountTables& tables_;
  Forest& forest_;
  /// The key is the columns of a combination's factors.
  std::map<std::vector<std::uint32_t>, Combination> combinations_;
};

}  // namespace spinney::detail::catboost
