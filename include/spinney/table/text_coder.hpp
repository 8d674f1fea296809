#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/table/hash_index.hpp"

namespace spinney {

/// Gives texts their codes in order of first appearance, for a `NamedColumn` of them.
class TextCoder {
 public:
  static constexpr std::int32_t null = -1;

  /// The caller appends one for each row.
  std::vector<std::int32_t> codes;

  std::int32_t code_of(std::string_view text) {
    const std::uint64_t key = detail::key_of_bytes(text);
    const std::size_t known = index_.find(key, [&](std::size_t code) {
      return keys_[code] == key && (text.size() <= detail::bytes_in_a_key || labels_[code] == text);
    });
    return static_cast<std::int32_t>(known == detail::HashIndex::none ? add(text, key) : known);
  }

  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }

 private:
  friend class NamedColumn;

  [[gnu::noinline]] std::size_t add(std::string_view text, std::uint64_t key) {
    const std::size_t code = labels_.size();
    if (code == INT32_MAX)
      detail::fail(ErrorCode::invalid_data, "a column has over ", code, " different texts");
    if (code == room_) {
      index_ = detail::HashIndex(room_ *= 4);
      for (std::size_t known = 0; known < code; ++known) index_.add(keys_[known], known);
    }
    labels_.emplace_back(text);
    keys_.push_back(key);
    index_.add(key, code);
    return code;
  }

  std::vector<std::string> labels_;
  std::vector<std::uint64_t> keys_;
  std::size_t room_ = 511;
  detail::HashIndex index_{room_};
};

}  // namespace spinney
