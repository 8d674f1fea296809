// The inner loops alone, on one thread, for each instruction set that this CPU has.

#include <benchmark/benchmark.h>
#include <spinney/core/grow/leaf_search.hpp>
#include <spinney/core/grow/row_gradients.hpp>
#include <spinney/fit/data/contents.hpp>

#include <exception>
#include <iostream>
#include <numeric>
#include <random>
#include <spinney/train.hpp>
#include <string>
#include <vector>

#include "workload.hpp"

namespace {

using namespace spinney;
using namespace spinney::detail;

constexpr std::size_t row_count = 1 << 15;

struct Inputs {
  bench::Rows dense = bench::generate_dense(row_count, 28).train;
  bench::Rows sparse = bench::generate_sparse(row_count, 5000).train;
  Dataset columns{dense.dense, dense.labels};
  Dataset lists{sparse.sparse, sparse.labels};
  Tree tree = train(columns, BinaryLogLoss{}, {.rounds = 1}).model.trees()[0];
  std::vector<RowGradient> row_gradients;
  Gradients gradients;

  Inputs() {
    for (const float label : dense.labels) row_gradients.push_back({0.5F - label, 0.25F});
    gradients = {row_gradients.data(), {{row_count, row_count}, row_count}};
  }
};

/// About one row in `spacing`.
std::vector<Row> some_rows(unsigned spacing) {
  std::mt19937 random(1);
  std::vector<Row> rows;
  for (Row row = 0; row < row_count; ++row) {
    if (random() % spacing == 0) rows.push_back(row);
  }
  return rows;
}

template <class Body>
void time_each(benchmark::State& state, const char* item, double items, const Body& body) {
  while (state.KeepRunning()) {
    body();
    benchmark::ClobberMemory();
  }
  using benchmark::Counter;
  state.counters[item] = Counter(items, Counter::kIsIterationInvariantRate | Counter::kInvert);
}

void fill_histogram(PanelBuilder& builder, const Dataset& data, const Gradients& gradients,
                    std::span<const Row> rows, Cell* cells) {
  for (std::size_t panel = 0; panel < contents_of(data).store.layout().panels.size(); ++panel) {
    builder.begin(panel, gradients, cells);
    builder.add(rows);
    builder.finish();
  }
}

void histogram(benchmark::State& state, const Inputs& inputs, Isa isa, const Dataset& data,
               unsigned spacing) {
  const std::vector<Row> rows = some_rows(spacing);
  const Layout& layout = contents_of(data).store.layout();
  Buffer<Cell> cells(layout.cells);
  PanelBuilder builder(contents_of(data).store, isa);
  time_each(state, "update", layout.updates * static_cast<double>(rows.size()),
            [&] { fill_histogram(builder, data, inputs.gradients, rows, cells.data()); });
}

void split_search(benchmark::State& state, const Inputs& inputs, Isa isa) {
  const Layout& layout = contents_of(inputs.columns).store.layout();
  Buffer<Cell> cells(layout.cells);
  PanelBuilder builder(contents_of(inputs.columns).store, isa);
  fill_histogram(builder, inputs.columns, inputs.gradients, some_rows(1), cells.data());
  FeatureSearch search;
  search.use(isa);
  const TreeSettings settings = settings_of({});
  time_each(state, "bin", static_cast<double>(layout.cells), [&] {
    Candidate best;
    search.improve(best, layout.slots, cells.data(), inputs.gradients.scale, cells.data(), settings,
                   {});
    benchmark::DoNotOptimize(best.feature);
  });
}

void partition(benchmark::State& state, const Inputs& inputs, Isa isa, unsigned spacing) {
  const std::vector<Row> rows = some_rows(spacing);
  std::vector<Row> divided;
  BinnedNode question;
  question.ask(contents_of(inputs.columns), inputs.tree, inputs.tree.nodes[0]);
  BinnedNode::Scratch scratch;
  time_each(state, "row", static_cast<double>(rows.size()), [&] {
    divided = rows;
    benchmark::DoNotOptimize(question.divide(divided, isa, scratch));
  });
}

void link(benchmark::State& state, Isa isa, Link kind, std::size_t outputs) {
  constexpr std::size_t rows = 64;
  std::vector<double> scores(rows * outputs, 0.3);
  std::vector<double> out(scores.size());
  time_each(state, "score", static_cast<double>(scores.size()), [&] {
    apply_link_to_rows(kind, isa, scores.data(), rows, outputs, rows, out.data(), rows);
  });
}

void binning(benchmark::State& state, const Inputs& inputs, Isa isa) {
  time_each(state, "value", static_cast<double>(inputs.dense.dense.size()), [&] {
    benchmark::DoNotOptimize(
        inputs.columns.with_rows(inputs.dense.dense, inputs.dense.labels, {}, {1, isa}));
  });
}

void register_kernels(const Inputs& in, Isa isa) {
  const auto add = [isa](const std::string& kernel, const auto& body) {
    benchmark::RegisterBenchmark((kernel + "/" + std::string(name(isa))).c_str(), body);
  };
  add("histogram/all_rows", [&in, isa](auto& s) { histogram(s, in, isa, in.columns, 1); });
  add("histogram/scattered_rows", [&in, isa](auto& s) { histogram(s, in, isa, in.columns, 4); });
  add("histogram/sparse", [&in, isa](auto& s) { histogram(s, in, isa, in.lists, 1); });
  add("split_search", [&in, isa](auto& s) { split_search(s, in, isa); });
  add("partition/close_rows", [&in, isa](auto& s) { partition(s, in, isa, 2); });
  add("partition/scattered_rows", [&in, isa](auto& s) { partition(s, in, isa, 32); });
  add("sigmoid", [isa](auto& s) { link(s, isa, Link::sigmoid, 1); });
  add("softmax", [isa](auto& s) { link(s, isa, Link::softmax, 26); });
  add("binning", [&in, isa](auto& s) { binning(s, in, isa); });
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  const Inputs inputs;
  for (const Isa isa : {Isa::portable, Isa::avx2, Isa::avx512}) {
    if (is_supported(isa)) register_kernels(inputs, isa);
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 1;
}
