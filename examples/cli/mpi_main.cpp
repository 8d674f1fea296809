// spinney_mpi: `spinney train` on the ranks that mpirun starts. The first rank speaks for them all.

#include <iostream>
#include <spinney/mpi.hpp>
#include <streambuf>

#include "cli/program.hpp"

namespace {

class Silence : public std::streambuf {
  int_type overflow(int_type c) override { return traits_type::not_eof(c); }
};

}  // namespace

int main(int argc, char** argv) try {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const auto cluster = spinney::mpi_cluster(MPI_COMM_WORLD);
  Silence silence;
  const bool speaks = cluster->rank() == 0;
  std::streambuf* const out = std::cout.rdbuf(speaks ? std::cout.rdbuf() : &silence);
  std::streambuf* const errors = std::cerr.rdbuf(speaks ? std::cerr.rdbuf() : &silence);
  const int status = cli::run_program(argc, argv, cluster);
  std::cout.rdbuf(out);
  std::cerr.rdbuf(errors);
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::cerr << "spinney: " << error.what() << '\n';
  return 1;
}
