#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spinney/core/bytes.hpp"
#include "spinney/core/exact_sum.hpp"
#include "spinney/core/range.hpp"
#include "spinney/core/transport.hpp"

namespace spinney::detail {

template <class T>
std::string_view as_message(std::span<const T> values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
void append_message(std::vector<T>& values, std::string_view message) {
  const std::size_t held = values.size();
  values.resize(held + message.size() / sizeof(T));
  if (!message.empty())
    std::memcpy(static_cast<void*>(&values[held]), message.data(), message.size());
}

/// What the ranks of a cluster work out together. Every rank makes each call, and gets the same
/// answer. With no cluster there is one rank, and the calls cost next to nothing.
class Ranks {
 public:
  Ranks() = default;
  explicit Ranks(Cluster* cluster)
      : cluster_(cluster != nullptr && cluster->size() > 1 ? static_cast<Transport*>(cluster)
                                                           : nullptr) {}

  [[nodiscard]] bool are_several() const { return cluster_ != nullptr; }
  [[nodiscard]] std::size_t count() const {
    return are_several() ? static_cast<std::size_t>(cluster_->size()) : 1;
  }
  [[nodiscard]] std::size_t own() const {
    return are_several() ? static_cast<std::size_t>(cluster_->rank()) : 0;
  }

  /// See `Cluster::together`.
  template <class Work>
  void together(const Work& work) const {
    are_several() ? cluster_->together(std::cref(work)) : work();
  }

  /// For what only one process can do exactly.
  void refuse_several(std::string_view what) const {
    if (are_several()) fail(ErrorCode::invalid_option, what, " cannot be used across ranks");
  }

  /// `out` has a string or a view for each rank.
  template <class Text>
  [[nodiscard]] std::vector<std::string> exchange(Topic topic, const std::vector<Text>& out) const {
    if (!are_several()) return {std::string(out[0])};
    return cluster_->exchange(topic, std::vector<std::string_view>(out.begin(), out.end()));
  }

  [[nodiscard]] std::vector<std::string> gather(Topic topic, std::string_view message) const {
    return are_several() ? cluster_->gather(topic, message) : std::vector{std::string(message)};
  }

  /// All ranks' values, end to end in rank order.
  template <class T>
  [[nodiscard]] std::vector<T> join(std::vector<T> values) const {
    if (!are_several()) return values;
    const std::vector<std::string> messages = gather(Topic::values, as_message<T>(values));
    values.clear();
    for (const std::string& message : messages) append_message(values, message);
    return values;
  }

  /// Of lists of one length: in each place, the value that `is_better` than all other ranks'.
  template <class T, class IsBetter>
  [[nodiscard]] std::vector<T> best_of_each(std::vector<T> values,
                                            const IsBetter& is_better) const {
    const std::size_t size = values.size();
    values = join(std::move(values));
    for (std::size_t i = size; i < values.size(); ++i) {
      if (is_better(values[i], values[i % size])) values[i % size] = values[i];
    }
    values.resize(size);
    return values;
  }

  [[nodiscard]] std::size_t sum(std::size_t value) const {
    return are_several() ? place(value).total : value;
  }

  [[nodiscard]] std::size_t max(std::size_t value) const {
    return are_several() ? std::ranges::max(join(std::vector{value})) : value;
  }

  /// Where this rank's items stand among all ranks'.
  struct Place {
    std::size_t first = 0;
    std::size_t total = 0;
  };

  [[nodiscard]] Place place(std::size_t items) const {
    Place place;
    std::size_t rank = 0;
    for (const std::size_t size : join(std::vector{items})) {
      if (rank++ == own()) place.first = place.total;
      place.total += size;
    }
    return place;
  }

  /// Sums lists of one length, element by element. Each rank sums a share of a long one.
  void add_up(std::span<std::int64_t> words) const {
    if (!are_several()) return;
    const bool is_long = words.size() * count() > 4096;
    const auto share = [&](std::size_t rank) {
      const Range part = is_long ? nth_share(rank, count(), words.size()) : Range{0, words.size()};
      return words.subspan(part.begin, part.size());
    };
    std::vector<std::string_view> out(count());
    for (std::size_t rank = 0; rank < count(); ++rank) {
      out[rank] = as_message<std::int64_t>(share(rank));
    }
    std::vector<std::int64_t> sums(share(own()).size());
    for (const std::string& message : cluster_->exchange(Topic::sums, out)) {
      std::vector<std::int64_t> terms;
      append_message(terms, message);
      if (terms.size() != sums.size())
        fail(ErrorCode::invalid_option, "the ranks' sums differ in size");
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
    }
    if (is_long) sums = join(std::move(sums));
    std::copy_n(sums.begin(), std::min(sums.size(), words.size()), words.begin());
  }

  void add_up(std::span<ExactSum> sums) const {
    if (!are_several()) return;
    std::vector<std::int64_t> words;
    for (ExactSum& sum : sums) append_message(words, as_message<std::int64_t>(sum.words()));
    add_up(words);
    const std::int64_t* next = words.data();
    for (ExactSum& sum : sums) {
      for (std::int64_t& word : sum.words()) word = *next++;
    }
  }

  /// The texts of all ranks.
  template <class Texts>
  void unite(Texts& texts) const {
    if (!are_several()) return;
    ByteWriter own;
    own.list(texts, [&](const std::string& text) { own.text(text); });
    for (const std::string& message : gather(Topic::values, own.bytes)) {
      std::vector<std::string> theirs;
      ByteReader reader(message);
      reader.list(theirs, [&](std::string& text) { reader.text(text); });
      texts.insert(theirs.begin(), theirs.end());
    }
  }

  void require_same(std::uint64_t digest, std::string_view what) const {
    if (!are_several()) return;
    const std::vector<std::uint64_t> all = join(std::vector{digest});
    const auto other = std::ranges::find_if(all, [&](std::uint64_t x) { return x != all[0]; });
    if (other == all.end()) return;
    fail(ErrorCode::invalid_option, "ranks 0 and ", other - all.begin(), " differ in ", what);
  }

 private:
  Transport* cluster_ = nullptr;
};

}  // namespace spinney::detail
