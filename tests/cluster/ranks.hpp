#pragma once

// Runs a test on several ranks: MPI's, under mpirun, and otherwise threads that stand for them.

#include <algorithm>
#include <barrier>
#include <cstdlib>
#include <functional>
#include <memory>
#include <spinney/base/parallel/execution.hpp>
#include <spinney/cluster/training_peers.hpp>
#include <string>
#include <thread>
#include <vector>

#ifdef SPINNEY_HAVE_MPI
#include <spinney/mpi.hpp>
#endif

#include "support/catch.hpp"

namespace test {

class ThreadCluster final : public detail::TrainingPeers {
 public:
  struct Post {
    explicit Post(int size) : meeting(size), out(size) {}

    std::barrier<> meeting;
    std::vector<std::span<const std::string_view>> out;
  };

  ThreadCluster(int rank, Post& post)
      : TrainingPeers(rank, static_cast<int>(post.out.size())), post_(post) {}

 private:
  void transfer(std::span<const std::string_view> out,
                std::span<const std::span<char>> in) override {
    post_.out[rank()] = out;
    post_.meeting.arrive_and_wait();
    for (int from = 0; from < size(); ++from) {
      if (from == rank()) continue;
      const std::string_view message = post_.out[from][rank()];
      // MPI would overrun the room, or wait for ever.
      if (message.size() > in[from].size() || message.empty() != in[from].empty()) std::abort();
      std::ranges::copy(message, in[from].begin());
    }
    post_.meeting.arrive_and_wait();
  }

  Post& post_;
};

/// What a rank made of its work, or else its exception's message.
using RankWork = std::function<std::string(const std::shared_ptr<Cluster>&)>;

inline std::string outcome_of(const RankWork& work, const std::shared_ptr<Cluster>& cluster) try {
  return work(cluster);
} catch (const std::exception& error) {
  return error.what();
}

/// Null unless mpirun started this process.
inline std::shared_ptr<Cluster> mpi_world() {
#ifdef SPINNEY_HAVE_MPI
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return nullptr;
  if (!detail::mpi_is_running()) {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    std::atexit([] { MPI_Finalize(); });
  }
  return mpi_cluster(MPI_COMM_WORLD);
#else
  return nullptr;
#endif
}

/// MPI's number of ranks, or else `threads`.
inline int count_ranks(int threads) {
  const auto world = mpi_world();
  return world ? world->size() : threads;
}

/// Every rank's outcome.
inline std::vector<std::string> on_ranks(int count, const RankWork& work) {
  if (const auto world = mpi_world()) {
    return static_cast<detail::Peers&>(*world).gather(outcome_of(work, world));
  }
  ThreadCluster::Post post(count);
  std::vector<std::string> outcomes(count);
  std::vector<std::thread> threads(count);
  for (int rank = 0; rank < count; ++rank) {
    threads[rank] = std::thread([&, rank] {
      outcomes[rank] = outcome_of(work, std::make_shared<ThreadCluster>(rank, post));
    });
  }
  for (std::thread& thread : threads) thread.join();
  return outcomes;
}

}  // namespace test
