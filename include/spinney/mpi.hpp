#pragma once

// Training across machines. This is the one header that needs MPI.
//
//     spinney::Dataset data(X, y, {}, {.cluster = spinney::mpi_cluster(MPI_COMM_WORLD)});
//     auto fit = spinney::train(data, spinney::BinaryLogLoss{});  // the same model on every rank

#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX  // its C++ bindings would need a library of their own
#endif
#include <mpi.h>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/base/parallel/execution.hpp"
#include "spinney/cluster/training_peers.hpp"

namespace spinney {
namespace detail {

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int size = 0;
  MPI_Error_string(status, text.data(), &size);
  throw NetworkFailure(ErrorCode::io, concat("MPI failed: ", text.data()));
}

inline bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

class MpiCluster final : public TrainingPeers {
 public:
  MpiCluster(MPI_Comm given, int rank, int size)
      : TrainingPeers(rank, size), sends_(static_cast<std::size_t>(size), MPI_REQUEST_NULL) {
    check_mpi(MPI_Comm_dup(given, &communicator_));
    check_mpi(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN));
  }

  ~MpiCluster() override {
    if (mpi_is_running()) MPI_Comm_free(&communicator_);
  }

 private:
  /// At each step every rank has another partner, so no rank gets all the messages at once.
  void transfer(std::span<const std::string_view> out,
                std::span<const std::span<char>> in) override {
    constexpr int tag = 0;  // one is enough, since messages between two ranks keep their order
    for (int step = 1; step < size(); ++step) {
      const int to = (rank() + step) % size();
      const std::string_view message = out[to_size(to)];
      if (message.empty()) continue;
      check_mpi(MPI_Isend(message.data(), static_cast<int>(message.size()), MPI_BYTE, to, tag,
                          communicator_, &sends_[to_size(to)]));
    }
    for (int step = 1; step < size(); ++step) {
      const int from = (rank() + size() - step) % size();
      const std::span<char> room = in[to_size(from)];
      if (room.empty()) continue;
      check_mpi(MPI_Recv(room.data(), static_cast<int>(room.size()), MPI_BYTE, from, tag,
                         communicator_, MPI_STATUS_IGNORE));
    }
    check_mpi(MPI_Waitall(size(), sends_.data(), MPI_STATUSES_IGNORE));
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::vector<MPI_Request> sends_;
};

}  // namespace detail

/// Makes an `Execution::cluster`. Every rank of the communicator calls this, after MPI_Init_thread.
/// The library talks on a copy of the communicator, and only from the thread that calls it, so
/// MPI_THREAD_FUNNELED is enough.
inline std::shared_ptr<Cluster> mpi_cluster(MPI_Comm communicator) {
  if (!detail::mpi_is_running()) {
    detail::fail(ErrorCode::invalid_option, "mpi_cluster needs MPI to be initialised");
  }
  int rank = 0;
  int size = 0;
  detail::check_mpi(MPI_Comm_rank(communicator, &rank));
  detail::check_mpi(MPI_Comm_size(communicator, &size));
  return std::make_shared<detail::MpiCluster>(communicator, rank, size);
}

}  // namespace spinney
