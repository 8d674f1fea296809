#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <map>

#include "real_tables.hpp"
#include "suite.hpp"

namespace {

void print(const bench::Table& table) {
  if (!table.empty()) std::cout << '\n';
  for (const auto& row : table) {
    for (std::size_t c = 0; c < table[0].size(); ++c)
      std::cout << "| " << (c < row.size() ? row[c] : "") << ' ';
    std::cout << "|\n";
    if (&row != table.data()) continue;
    for (std::size_t c = 0; c < row.size(); ++c) std::cout << "|---";
    std::cout << "|\n";
  }
}

int run(int argc, char** argv) {
  std::map<std::string, bench::Table (*)(const bench::Settings&)> suites{
      {"speed", bench::speed_suite},     {"fast", bench::fast_suite},
      {"memory", bench::memory_suite},   {"growth", bench::growth_suite},
      {"threads", bench::threads_suite}, {"serving", bench::serving_suite},
      {"shap", bench::shap_suite},       {"accuracy", bench::accuracy_suite}};
  suites["converged"] = bench::converged_suite;
  suites["c"] = bench::c_suite;
  suites["vector"] = bench::vector_suite;
  suites["intervals"] = bench::intervals_suite;
#ifdef SPINNEY_HAVE_MPI
  suites["ranks"] = bench::ranks_suite;
#endif
  const std::map<std::string, spinney::Isa> isas{{"portable", spinney::Isa::portable},
                                                 {"avx2", spinney::Isa::avx2},
                                                 {"avx512", spinney::Isa::avx512}};
  bench::Settings settings;
  std::string suite = "speed";
  CLI::App app("spinney's benchmarks. Google Benchmark's flags work too.", "bench/run");
  app.add_option("SUITE", suite, "speed by default")->check(CLI::IsMember(suites));
  app.add_option("--workloads", settings.workloads, "Names, or `twelve` for the real twelve")
      ->delimiter(',');
  app.add_option("--threads", settings.threads, "2 by default")->check(CLI::PositiveNumber);
  app.add_option("--isa", settings.isa, "The best by default")
      ->transform(CLI::CheckedTransformer(isas));
  app.add_option("--repeats", settings.repeats, "3 by default")->check(CLI::PositiveNumber);
  app.add_flag("!--no-peers", settings.peers, "Time spinney alone");
  app.allow_extras();
  CLI11_PARSE(app, argc, argv);

  if (settings.workloads == std::vector<std::string>{"twelve"})
    settings.workloads = bench::large_table_names();

  std::vector<std::string> extras = app.remaining();
  std::vector<char*> rest{argv[0]};
  for (std::string& extra : extras) rest.push_back(extra.data());
  int count = static_cast<int>(rest.size());
  benchmark::Initialize(&count, rest.data());
  if (benchmark::ReportUnrecognizedArguments(count, rest.data())) return 1;

  const spinney::Isa isa = settings.isa == spinney::Isa::best ? spinney::best_isa() : settings.isa;
  benchmark::AddCustomContext("kernels", std::string(name(isa)));
  benchmark::AddCustomContext("threads", std::to_string(settings.threads));
  print(suites.at(suite)(settings));
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 1;
  }
}
