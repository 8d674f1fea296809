#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spinney/base/bytes.hpp"
#include "spinney/base/callback.hpp"
#include "spinney/base/math/exact_sum.hpp"
#include "spinney/base/parallel/peers.hpp"
#include "spinney/base/range.hpp"

namespace spinney {

namespace detail {

[[noreturn]] inline void refuse_other_sizes() {
  fail(ErrorCode::invalid_option, "the ranks' messages differ in size, so their calls must differ");
}

template <class T>
std::string_view as_message(std::span<const T> values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
void append_message(std::vector<T>& values, std::string_view message) {
  if (message.size() % sizeof(T) != 0) refuse_other_sizes();
  const std::size_t held = values.size();
  values.resize(held + message.size() / sizeof(T));
  if (!message.empty())
    std::memcpy(static_cast<void*>(&values[held]), message.data(), message.size());
}

}  // namespace detail

/// What the ranks of a cluster work out together, each from its own shard of the rows. Every rank
/// makes each call, within `together`, and gets the same answer. With no cluster there is one
/// shard, and the calls cost next to nothing, so one program serves both cases.
class Shards {
 public:
  Shards() = default;
  explicit Shards(Cluster* cluster)
      : cluster_(cluster != nullptr && cluster->size() > 1 ? static_cast<detail::Peers*>(cluster)
                                                           : nullptr) {}

  [[nodiscard]] bool are_several() const { return cluster_ != nullptr; }
  [[nodiscard]] std::size_t count() const {
    return are_several() ? static_cast<std::size_t>(cluster_->size()) : 1;
  }
  [[nodiscard]] std::size_t own() const {
    return are_several() ? static_cast<std::size_t>(cluster_->rank()) : 0;
  }

  /// If there are several.
  [[nodiscard]] detail::Peers& peers() const { return *cluster_; }

  /// See `Cluster::together`.
  void together(detail::Callback<void()> work) const {
    are_several() ? cluster_->together(work) : work();
  }

  /// For what only one process can do exactly.
  void refuse_several(std::string_view what) const {
    if (!are_several()) return;
    detail::fail(ErrorCode::invalid_option, what, " cannot be used across ranks");
  }

  /// Every rank's message, in rank order.
  [[nodiscard]] std::vector<std::string> gather(std::string_view message) const {
    return are_several() ? cluster_->gather(message) : std::vector{std::string(message)};
  }

  /// All ranks' values, end to end in rank order.
  template <class T>
  [[nodiscard]] std::vector<T> join(std::vector<T> values) const {
    if (!are_several()) return values;
    const std::vector<std::string> messages = gather(detail::as_message<T>(values));
    values.clear();
    for (const std::string& message : messages) detail::append_message(values, message);
    return values;
  }

  /// The lists have one length. Each place gets the value that `is_better` than all other ranks'.
  template <class T, class IsBetter>
  [[nodiscard]] std::vector<T> best_of_each(std::vector<T> values,
                                            const IsBetter& is_better) const {
    const std::size_t size = values.size();
    values = join(std::move(values));
    if (values.size() != size * count()) detail::refuse_other_sizes();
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

  void add_up(std::span<detail::ExactSum> sums) const {
    if (!are_several()) return;
    std::vector<std::int64_t> words;
    for (auto& sum : sums) {
      detail::append_message(words, detail::as_message<std::int64_t>(sum.words()));
    }
    cluster_->add_up(words);
    const std::int64_t* next = words.data();
    for (auto& sum : sums) {
      for (std::int64_t& word : sum.words()) word = *next++;
    }
  }

  /// Adds all other ranks' texts to a set.
  template <class Texts>
  void unite(Texts& texts) const {
    if (!are_several()) return;
    detail::ByteWriter own;
    own.list(texts, [&](const std::string& text) { own.text(text); });
    for (const std::string& message : gather(own.bytes)) {
      std::vector<std::string> theirs;
      detail::ByteReader reader(message);
      reader.list(theirs, [&](std::string& text) { reader.text(text); });
      texts.insert(theirs.begin(), theirs.end());
    }
  }

  /// Throws unless all ranks give the same number. `what` completes "the ranks differ in".
  void require_same(std::uint64_t digest, std::string_view what) const {
    if (!are_several()) return;
    const std::vector<std::uint64_t> all = join(std::vector{digest});
    const auto other = std::ranges::find_if(all, [&](std::uint64_t x) { return x != all[0]; });
    if (other == all.end()) return;
    detail::fail(ErrorCode::invalid_option, "ranks 0 and ", other - all.begin(), " differ in ",
                 what);
  }

 private:
  detail::Peers* cluster_ = nullptr;
};

}  // namespace spinney
