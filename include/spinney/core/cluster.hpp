#pragma once

// Processes that each hold a shard of the rows, and train one model together.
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

#include "spinney/core/error.hpp"

namespace spinney {
namespace detail {

/// What an exchange is for. Ranks that disagree on it have made different calls.
enum class Topic : int {
  failure,
  done,
  sums,
  values,
  bins,
  histograms,
  splits,
  scores,
  checkpoint
};

/// An error that every rank already knows of.
struct SharedFailure : Error {
  using Error::Error;
};

}  // namespace detail

/// What this rank has sent to the others.
struct Traffic {
  std::uint64_t exchanges = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
};

/// <spinney/mpi.hpp> makes one from a communicator. One thread at a time may use it.
class Cluster {
 public:
  static constexpr std::size_t max_message_bytes = (std::size_t{1} << 31) - 1;

  Cluster(int rank, int size) : rank_(rank), size_(size) {}
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Traffic traffic() const { return traffic_; }

  /// Every rank calls this. If `work` throws on any of them, this throws on all: the first rank's
  /// `Error`, with the rank in its message. Any other exception stays as it is on its own rank, and
  /// is an `Error` with the code `other_rank` on the rest.
  void together(const std::function<void()>& work) {
    try {
      try {
        work();
      } catch (const detail::SharedFailure&) {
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
      (void)gather(detail::Topic::done, {});
    } catch (const detail::SharedFailure& failure) {
      throw Error(failure.code(), failure.what());
    }
  }

  // The rest is for the library's own use, within `together`.

  /// Sends out[r] to each rank r, and returns what each has sent here.
  std::vector<std::string> exchange(detail::Topic topic, std::span<const std::string_view> out) {
    std::vector<std::string> in(out.size());
    std::vector<int> topics(out.size(), static_cast<int>(topic));
    const auto own = static_cast<std::size_t>(rank_);
    in[own] = out[own];
    for (const std::string_view message : out) {
      if (message.size() <= max_message_bytes) continue;
      detail::fail(ErrorCode::invalid_data, "a message between ranks is over the limit of 2 GiB");
    }
    const bool had_room = transfer(static_cast<int>(topic), out, in, topics);
    ++traffic_.exchanges;
    traffic_.messages += out.size() - 1;
    for (const std::string_view& message : out) {
      traffic_.bytes += &message == &out[own] ? 0 : message.size();
    }
    if (topic == detail::Topic::failure || std::ranges::count(topics, topics[0]) != size_) {
      throw failure_in(in, topics);
    }
    if (!had_room) throw std::bad_alloc();
    return in;
  }

  /// Every rank's message, in rank order.
  std::vector<std::string> gather(detail::Topic topic, std::string_view message) {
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
    (void)gather(detail::Topic::failure, std::string(1, static_cast<char>(code)).append(what));
  }

  void share_quietly(std::string_view what) {
    try {
      share_failure(ErrorCode::other_rank, what);
    } catch (const detail::SharedFailure&) {
      return;  // this rank throws its own
    }
  }

  static detail::SharedFailure failure_in(const std::vector<std::string>& in,
                                          const std::vector<int>& topics) {
    const auto failed = std::ranges::find(topics, static_cast<int>(detail::Topic::failure));
    if (failed == topics.end()) {
      return {ErrorCode::invalid_option,
              "the ranks have not made the same calls in the same order"};
    }
    const auto rank = static_cast<std::size_t>(failed - topics.begin());
    if (in[rank].empty()) return {ErrorCode::other_rank, detail::concat("rank ", rank, " failed")};
    const std::string what = in[rank].substr(1);
    const bool on_all = std::cmp_equal(std::ranges::count(in, in[rank]), in.size());
    return {static_cast<ErrorCode>(in[rank][0]),
            on_all || what.starts_with("rank ") ? what : detail::concat("rank ", rank, ": ", what)};
  }

  int rank_;
  int size_;
  Traffic traffic_;
};

}  // namespace spinney
