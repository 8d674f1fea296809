#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/base/text.hpp"

namespace spinney::detail::lightgbm {

/// Early files of version 2 have no closing line, and go straight on to the importances.
inline bool is_trailer(std::string_view text) {
  return text.starts_with("end of trees") || text.starts_with("feature importances:");
}

/// The key=value lines of the header or of one tree.
class Section {
 public:
  static constexpr std::size_t max_lines = 256;

  /// Takes lines from `text` up to the start of a tree or the end of the trees.
  explicit Section(std::string_view& text) {
    lines_.reserve(24);
    while (!text.empty() && !text.starts_with("Tree=") && !is_trailer(text)) {
      ends_whole_ = text.find('\n') != std::string_view::npos;
      std::string_view line = take_line(text);
      if (line.empty()) continue;
      if (lines_.size() == max_lines)
        fail(ErrorCode::invalid_model, "a section has over 256 lines");
      const std::string_view key = take_until(line, '=');
      lines_.emplace_back(key, line);
    }
  }

  /// Whether its last line is whole, and has this key.
  [[nodiscard]] bool ends_with(std::string_view key) const {
    return ends_whole_ && !lines_.empty() && lines_.back().first == key;
  }

  [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const {
    for (const auto& [name, value] : lines_) {
      if (name == key) return value;
    }
    return {};
  }

  std::string_view operator[](std::string_view key) const {
    const auto value = find(key);
    if (!value) fail(ErrorCode::invalid_model, "the line ", key, " is missing");
    return *value;
  }

  template <class Number>
  [[nodiscard]] Number number(std::string_view key) const {
    return number_in<Number>((*this)[key], key);
  }

  /// Calls `set(item, number)` for each item, if the line is there.
  template <class Number, class Item, class Set>
  void fill(std::string_view key, std::vector<Item>& items, const Set& set) const {
    const auto list = find(key);
    if (!list) return;
    const std::vector<Number> numbers = numbers_in<Number>(*list, key);
    if (numbers.size() != items.size()) {
      fail(ErrorCode::invalid_model, key, " has ", numbers.size(), " numbers, not ", items.size());
    }
    for (std::size_t i = 0; i < items.size(); ++i) set(items[i], numbers[i]);
  }

 private:
  std::vector<std::pair<std::string_view, std::string_view>> lines_;
  bool ends_whole_ = false;
};

}  // namespace spinney::detail::lightgbm
