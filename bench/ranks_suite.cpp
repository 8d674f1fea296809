// Under mpirun: the time on all ranks beside that on one, and what the ranks send.

#include <chrono>
#include <spinney/fit/train.hpp>
#include <spinney/loss/binary_log_loss.hpp>
#include <spinney/loss/softmax.hpp>
#include <spinney/loss/squared_error.hpp>
#include <spinney/mpi.hpp>
#include <stdexcept>
#include <thread>

#include "race.hpp"
#include "suite.hpp"

namespace bench {
namespace {

using namespace spinney;

/// A barrier that leaves the core idle, where MPI's own would spin.
void wait_for_all() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

struct Run {
  double seconds = 0;
  std::vector<std::byte> model;
  std::size_t trees = 0;
  /// By this rank, after the binning.
  Traffic sent;
};

Run train_share(const Workload& workload, const std::shared_ptr<Cluster>& cluster, int threads) {
  const Shards shards(cluster.get());
  const detail::Range own = detail::nth_share(shards.own(), shards.count(), workload.train.rows());
  const auto traffic = [&] { return cluster ? cluster->traffic() : Traffic{}; };
  const Execution execution{.threads = threads, .cluster = cluster};
  AnyLoss loss = SquaredError{};
  if (workload.classes > 0)
    loss = workload.classes == 2 ? AnyLoss(BinaryLogLoss{}) : Softmax{workload.classes};

  const auto start = std::chrono::steady_clock::now();
  const Dataset data = with_matrix(workload.train, [&](const auto& X) {
    return Dataset(X.middleRows(own.begin, own.size()),
                   Eigen::VectorXf::Map(&workload.train.labels[own.begin], own.size()),
                   {.categorical = workload.categorical}, execution);
  });
  const Traffic before = traffic();
  const Model model =
      train(data, loss, {.rounds = workload.rounds, .tree = {.max_leaves = workload.leaves}},
            execution)
          .model;
  const double seconds = seconds_since(start);
  const Traffic after = traffic();
  return {seconds,
          model.to_bytes(),
          model.trees().size(),
          {after.exchanges - before.exchanges, after.messages - before.messages,
           after.bytes - before.bytes}};
}

void measure(const std::string& name, const std::shared_ptr<Cluster>& cluster,
             const Settings& settings, Table& table) {
  const std::optional<Workload> workload = load_workload(name);
  if (!workload) return;
  std::vector<double> alone(settings.repeats);
  std::vector<double> together(settings.repeats);
  Run one;
  Run all;
  for (int i = 0; i < settings.repeats; ++i) {
    if (cluster->rank() == 0) one = train_share(*workload, nullptr, settings.threads);
    wait_for_all();
    all = train_share(*workload, cluster, settings.threads);
    alone[i] = one.seconds;
    together[i] = all.seconds;
  }
  const Shards shards(cluster.get());
  const auto per_tree = [&](std::uint64_t own) {
    return static_cast<double>(shards.sum(own)) / static_cast<double>(shards.count() * all.trees);
  };
  const std::array sent{per_tree(all.sent.exchanges), per_tree(all.sent.messages),
                        per_tree(all.sent.bytes)};
  if (cluster->rank() != 0) return;
  if (one.model != all.model) throw std::runtime_error(name + ": the models differ");
  table.push_back({name, std::to_string(cluster->size()), fixed(median(alone), 2),
                   fixed(median(together), 2), fixed(median(alone) / median(together), 2, "x"),
                   fixed(sent[0], 1), fixed(sent[1], 1), fixed(sent[2] / 1000, 0)});
}

}  // namespace

Table ranks_suite(const Settings& settings) {
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  const std::shared_ptr<Cluster> cluster = mpi_cluster(MPI_COMM_WORLD);
  Table table{{"Workload", "Ranks", "One: s", "All: s", "One / all", "Exchanges a tree",
               "Messages from a rank", "kB from a rank"}};
  const std::vector<std::string> by_default{"dense31"};
  for (const std::string& name : settings.workloads.empty() ? by_default : settings.workloads) {
    measure(name, cluster, settings, table);
  }
  MPI_Finalize();
  return cluster->rank() == 0 ? table : Table{};
}

}  // namespace bench
