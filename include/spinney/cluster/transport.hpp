#pragma once

// How a cluster's ranks talk.
//
// All communication has one shape: every rank sends one message to every rank. So a rank that has
// failed can always take part in the next exchange, whatever that was to be for, and send its error
// instead. That is why an error on one rank reaches them all, and never leaves one waiting.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/parallel/shards.hpp"

namespace spinney::detail {

/// What an exchange is for. Ranks that disagree on it have made different calls.
enum class Topic : int { failure, done, sums, values, bins, histograms, splits, scores };

/// An error that every rank already knows of.
struct SharedFailure : Error {
  using Error::Error;
};

class Transport : public Peers {
 public:
  static constexpr std::size_t max_message_bytes = (std::size_t{1} << 31) - 1;

  Transport(int rank, int size) : Peers(rank, size) {}

  void together(const std::function<void()>& work) final {
    try {
      try {
        work();
      } catch (const SharedFailure&) {
        throw;
      } catch (const Error& error) {
        share_failure(error.code(), error.what());
      } catch (const std::exception& error) {
        share_quietly(error.what());
        throw;
      } catch (...) {
        share_quietly("an unknown exception");
        throw;
      }
      (void)gather(Topic::done, {});
    } catch (const SharedFailure& failure) {
      throw Error(failure.code(), failure.what());
    }
  }

  /// Within `together`: sends out[r] to each rank r, and returns what each has sent here.
  std::vector<std::string> exchange(Topic topic, std::span<const std::string_view> out) {
    std::vector<std::string> in(out.size());
    std::vector<int> topics(out.size(), static_cast<int>(topic));
    const auto own = static_cast<std::size_t>(rank_);
    in[own] = out[own];
    for (const std::string_view message : out) {
      if (message.size() <= max_message_bytes) continue;
      fail(ErrorCode::invalid_data, "a message between ranks is over the limit of 2 GiB");
    }
    const bool had_room = transfer(static_cast<int>(topic), out, in, topics);
    ++traffic_.exchanges;
    traffic_.messages += out.size() - 1;
    for (const std::string_view& message : out) {
      traffic_.bytes += &message == &out[own] ? 0 : message.size();
    }
    if (topic == Topic::failure || std::ranges::count(topics, topics[0]) != size_) {
      throw failure_in(in, topics);
    }
    if (!had_room) throw std::bad_alloc();
    return in;
  }

  std::vector<std::string> exchange(Topic topic, const std::vector<std::string>& out) {
    return exchange(topic, std::vector<std::string_view>(out.begin(), out.end()));
  }

  /// Each rank sums a share of a long list.
  void add_up(std::span<std::int64_t> words) final {
    const Shards shards(this);
    const bool is_long = words.size() * shards.count() > 4096;
    const auto share = [&](std::size_t rank) {
      const Range part =
          is_long ? nth_share(rank, shards.count(), words.size()) : Range{0, words.size()};
      return words.subspan(part.begin, part.size());
    };
    std::vector<std::string_view> out(shards.count());
    for (std::size_t rank = 0; rank < shards.count(); ++rank) {
      out[rank] = as_message<std::int64_t>(share(rank));
    }
    std::vector<std::int64_t> sums(share(shards.own()).size());
    for (const std::string& message : exchange(Topic::sums, out)) {
      std::vector<std::int64_t> terms;
      append_message(terms, message);
      if (terms.size() != sums.size())
        fail(ErrorCode::invalid_option, "the ranks' sums differ in size");
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
    }
    if (is_long) sums = shards.join(std::move(sums));
    std::copy_n(sums.begin(), std::min(sums.size(), words.size()), words.begin());
  }

  std::vector<std::string> gather(std::string_view message) final {
    return gather(Topic::values, message);
  }

  std::vector<std::string> gather(Topic topic, std::string_view message) {
    return exchange(topic, std::vector(static_cast<std::size_t>(size_), message));
  }

 protected:
  /// For each other rank r: sends out[r] under `topic`, and receives one message and its topic into
  /// in[r] and topics[r]. It does so even if it has no memory for a message, and then returns
  /// false.
  virtual bool transfer(int topic, std::span<const std::string_view> out, std::span<std::string> in,
                        std::span<int> topics) = 0;

 private:
  void share_failure(ErrorCode code, std::string_view what) {
    (void)gather(Topic::failure, std::string(1, static_cast<char>(code)).append(what));
  }

  void share_quietly(std::string_view what) {
    try {
      share_failure(ErrorCode::other_rank, what);
    } catch (const SharedFailure&) {
      return;  // this rank throws its own
    }
  }

  static SharedFailure failure_in(const std::vector<std::string>& in,
                                  const std::vector<int>& topics) {
    const auto failed = std::ranges::find(topics, static_cast<int>(Topic::failure));
    if (failed == topics.end()) {
      return {ErrorCode::invalid_option,
              "the ranks have not made the same calls in the same order"};
    }
    const auto rank = static_cast<std::size_t>(failed - topics.begin());
    if (in[rank].empty()) return {ErrorCode::other_rank, concat("rank ", rank, " failed")};
    const std::string what = in[rank].substr(1);
    const bool on_all = std::cmp_equal(std::ranges::count(in, in[rank]), in.size());
    return {static_cast<ErrorCode>(in[rank][0]),
            on_all || what.starts_with("rank ") ? what : concat("rank ", rank, ": ", what)};
  }
};

}  // namespace spinney::detail
