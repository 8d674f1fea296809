#pragma once

#include <cstdint>
#include <functional>

namespace spinney {
namespace detail {
class Peers;
class Transport;
}  // namespace detail

/// What this rank has sent to the others.
struct Traffic {
  std::uint64_t exchanges = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
};

/// Processes that each hold a shard of the rows, and train one model together. <spinney/mpi.hpp>
/// makes one from a communicator. One thread at a time may use it.
class Cluster {
 public:
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Traffic traffic() const { return traffic_; }

  /// Every rank calls this. If `work` throws on any of them, this throws on all: the first rank's
  /// `Error`, with the rank in its message. Any other exception stays as it is on its own rank, and
  /// is an `Error` with the code `other_rank` on the rest.
  virtual void together(const std::function<void()>& work) = 0;

 private:
  friend class detail::Peers;
  friend class detail::Transport;

  Cluster(int rank, int size) : rank_(rank), size_(size) {}

  int rank_;
  int size_;
  Traffic traffic_;
};

}  // namespace spinney
