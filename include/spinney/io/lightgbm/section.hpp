#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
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
  /// In the place of a count, it lets a list have any length.
  static constexpr std::size_t any = std::numeric_limits<std::size_t>::max();

  /// Takes lines from `text` up to the start of a tree or the end of the trees.
  [[gnu::cold]] explicit Section(std::string_view& text) {
    while (!text.empty() && !text.starts_with("Tree=") && !is_trailer(text)) {
      const char* const start = text.data();
      std::string_view line = take_line(text);
      ends_whole_ = start[text.data() - start - 1] == '\n';
      if (line.empty()) continue;
      if (parts_.size() == 2 * max_lines)
        fail(ErrorCode::invalid_model, "a section has over 256 lines");
      for (const std::string_view part : {take_until(line, '='), line}) parts_.push_back(part);
    }
  }

  /// Whether its last line is whole, and has this key.
  [[nodiscard]] bool ends_with(std::string_view key) const {
    return ends_whole_ && !parts_.empty() && parts_[parts_.size() - 2] == key;
  }

  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }

  [[nodiscard, gnu::noinline]] std::string_view value_or(std::string_view key,
                                                         std::string_view absent) const {
    const std::string_view* value = find(key);
    return value == nullptr ? absent : *value;
  }

  [[gnu::noinline]] std::string_view operator[](std::string_view key) const {
    const std::string_view* value = find(key);
    if (value == nullptr) fail(ErrorCode::invalid_model, "the line ", key, " is missing");
    return *value;
  }

  [[nodiscard, gnu::noinline]] std::vector<double> reals(std::string_view key,
                                                         std::size_t count) const {
    std::vector<double> numbers = numbers_in<double>((*this)[key], key);
    check_count(key, numbers.size(), count);
    return numbers;
  }

  /// Each must be from `least` to `most`.
  [[nodiscard, gnu::noinline]] std::vector<std::int64_t> integers(
      std::string_view key, std::size_t count, std::int64_t least = 0,
      std::int64_t most = std::numeric_limits<std::int64_t>::max()) const {
    std::vector<std::int64_t> numbers = numbers_in<std::int64_t>((*this)[key], key);
    check_count(key, numbers.size(), count);
    for (const std::int64_t number : numbers) {
      if (number < least || number > most) refuse_number(concat(number), key, ' ');
    }
    return numbers;
  }

  [[nodiscard, gnu::noinline]] std::size_t count(std::string_view key) const {
    return static_cast<std::size_t>(integers(key, 1)[0]);
  }

 private:
  [[nodiscard, gnu::noinline]] const std::string_view* find(std::string_view key) const {
    for (std::size_t i = 0; i < parts_.size(); i += 2) {
      if (parts_[i] == key) return &parts_[i + 1];
    }
    return nullptr;
  }

  static void check_count(std::string_view key, std::size_t count, std::size_t wanted) {
    if (count == wanted || wanted == any) return;
    fail(ErrorCode::invalid_model, key, " has ", count, " numbers, not ", wanted);
  }

  /// Keys and values in turn.
  std::vector<std::string_view> parts_;
  bool ends_whole_ = false;
};

}  // namespace spinney::detail::lightgbm
