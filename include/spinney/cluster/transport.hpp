#pragma once

// How a cluster's ranks talk.
//
// All communication has one shape: every rank sends one message to every rank. So a rank that has
// failed can always take part in the next exchange, whatever that was to be for, and send its error
// instead. That is why an error on one rank reaches them all, and never leaves one waiting.
//
// No byte is sent until its receiver is known to have room for it. A short message travels in an
// envelope, for which there always is. A long one waits until its envelope has told its size, and
// every rank has said that it has made room. Telling of a failure takes no memory.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/base/parallel/shards.hpp"
#include "spinney/cluster/envelope.hpp"

namespace spinney::detail {

/// An error that cannot be passed on to the other ranks.
struct NetworkFailure : Error {
  using Error::Error;
};

class Transport : public Peers {
 public:
  static constexpr std::size_t max_message_bytes = (std::size_t{1} << 31) - 1;

  Transport(int rank, int size)
      : Peers(rank, size),
        sent_(to_size(size)),
        received_(to_size(size)),
        parts_(to_size(size)),
        rooms_(to_size(size)) {}

  void together(const std::function<void()>& work) final {
    const Nesting nesting(*this);
    try {
      work();
      announce(Topic::done);
    } catch (const NetworkFailure&) {
      throw;
    } catch (const Error& error) {
      share_failure(error.code(), error.what());
      throw failure_received();
    } catch (const std::exception& error) {
      share_failure(ErrorCode::other_rank, error.what());
      throw;
    } catch (...) {
      share_failure(ErrorCode::other_rank, "an unknown exception");
      throw;
    }
  }

  /// Within `together`: sends out[r] to each rank r, and returns what each has sent here.
  std::vector<std::string> exchange(Topic topic, std::span<const std::string_view> out) {
    const auto longest = std::ranges::max(out, {}, &std::string_view::size).size();
    if (longest > max_message_bytes) {
      fail(ErrorCode::invalid_data, "a message between ranks is over the limit of 2 GiB");
    }
    for (std::size_t rank = 0; rank < out.size(); ++rank) {
      sent_[rank].fill(topic, out[rank]);
      sent_[rank].sends_long = longest > Envelope::capacity;
      traffic_.bytes += rank == own() ? 0 : out[rank].size();
    }
    count_exchange();
    if (!swap_envelopes()) throw failure_received();

    std::vector<std::string> in(out.size());
    for (std::size_t rank = 0; rank < in.size(); ++rank) {
      in[rank] = rank == own() ? out[rank] : received_[rank].enclosed();
      in[rank].resize(received_[rank].size);
    }
    if (std::ranges::any_of(received_, &Envelope::sends_long)) deliver_long(out, in);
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
      if (terms.size() != sums.size()) refuse_other_sizes();
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
    }
    if (is_long) sums = shards.join(std::move(sums));
    if (sums.size() != words.size()) refuse_other_sizes();
    std::ranges::copy(sums, words.begin());
  }

  std::vector<std::string> gather(std::string_view message) final {
    return gather(Topic::values, message);
  }

  std::vector<std::string> gather(Topic topic, std::string_view message) {
    return exchange(topic, std::vector(static_cast<std::size_t>(size_), message));
  }

 protected:
  /// For each other rank r: sends out[r], and receives into in[r], which has room enough. Where
  /// there is nothing to send, both the message and its room are empty. It must not allocate.
  virtual void transfer(std::span<const std::string_view> out,
                        std::span<const std::span<char>> in) = 0;

 private:
  /// It lives for as long as one call of `together` lasts.
  class Nesting {
   public:
    explicit Nesting(Transport& transport) : transport_(transport) { ++transport_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() {
      if (transport_.depth_-- == transport_.failed_depth_) transport_.failed_depth_ = 0;
    }

   private:
    Transport& transport_;
  };

  [[nodiscard]] std::size_t own() const { return to_size(rank_); }

  void count_exchange() {
    ++traffic_.exchanges;
    traffic_.messages += sent_.size() - 1;
  }

  /// True, on every rank, if all have one topic and none has failed.
  bool swap_envelopes() {
    if (failed_depth_ > 0) return false;
    for (std::size_t rank = 0; rank < sent_.size(); ++rank) {
      sent_[rank].depth = depth_;
      parts_[rank] = sent_[rank].bytes_in_use();
      rooms_[rank] = received_[rank].all_bytes();
    }
    std::ranges::copy(parts_[own()], rooms_[own()].begin());
    transfer(parts_, rooms_);
    const Topic topic = sent_[own()].topic;
    if (topic != Topic::failure && std::ranges::count(received_, topic, &Envelope::topic) == size_)
      return true;
    const int outermost = std::ranges::min_element(received_, {}, &Envelope::depth)->depth;
    failed_depth_ = std::min(depth_, std::max(outermost, 1));
    return false;
  }

  void announce(Topic topic) {
    for (Envelope& envelope : sent_) envelope.fill(topic, {});
    if (topic != Topic::room) count_exchange();
    if (!swap_envelopes()) throw failure_received();
  }

  /// Unless the ranks know of one already.
  void share_failure(ErrorCode code, std::string_view what) {
    for (Envelope& envelope : sent_) {
      envelope.fill(Topic::failure, what.substr(0, Envelope::capacity));
      envelope.code = code;
    }
    swap_envelopes();
  }

  /// A rank that could not make room has thrown, and announces that failure instead.
  void deliver_long(std::span<const std::string_view> out, std::span<std::string> in) {
    announce(Topic::room);
    for (std::size_t rank = 0; rank < out.size(); ++rank) {
      parts_[rank] = out[rank].size() > Envelope::capacity ? out[rank] : std::string_view();
      rooms_[rank] = in[rank].size() > Envelope::capacity ? std::span(in[rank]) : std::span<char>();
    }
    transfer(parts_, rooms_);
  }

  [[nodiscard]] Error failure_received() const {
    const auto failed = std::ranges::find(received_, Topic::failure, &Envelope::topic);
    if (failed == received_.end()) {
      return {ErrorCode::invalid_option,
              "the ranks have not made the same calls in the same order"};
    }
    const std::string what(failed->enclosed());
    const bool on_all = std::ranges::count(received_, what, &Envelope::enclosed) == size_;
    if (on_all || what.starts_with("rank ")) return {failed->code, what};
    return {failed->code, concat("rank ", failed - received_.begin(), ": ", what)};
  }

  // By rank, and made once, so that a rank with no memory left can still take part.
  std::vector<Envelope> sent_;
  std::vector<Envelope> received_;
  std::vector<std::string_view> parts_;
  std::vector<std::span<char>> rooms_;
  /// The calls of `together` that this rank is within.
  int depth_ = 0;
  /// After a failure, the depth of the outermost call that any rank was in; otherwise 0. Each rank
  /// leaves that call with no more exchanges, since one that failed there already has.
  int failed_depth_ = 0;
};

}  // namespace spinney::detail
