#pragma once

// A loss's derivatives, inlined into loops over a chunk of rows.

#include <cstddef>
#include <span>
#include <vector>

#include "spinney/loss/defaults.hpp"

namespace spinney::detail {

/// Some consecutive rows. Output k of row i has its score at scores[k * score_stride + i]. `labels`
/// are each row's first, and its next lies `label_stride` further on.
struct Chunk {
  const double* scores;
  std::size_t score_stride;
  std::span<const double> labels;
  std::size_t label_stride;
  Isa isa;
  /// `scratch` and `out` each have room for outputs x `stride`.
  double* scratch;
  Derivatives* out;
  std::size_t stride;
};

/// out[i] = derive(inputs[i], labels[i]), in groups whose fixed size lets -O2 vectorise them.
template <class Derive>
void derive_rows(const double* __restrict inputs, const double* __restrict labels, std::size_t rows,
                 Derivatives* __restrict out, const Derive derive) {
  constexpr std::size_t group = 16;
  std::size_t first = 0;
  for (; first + group <= rows; first += group) {
    for (std::size_t i = 0; i < group; ++i)
      out[first + i] = derive(inputs[first + i], labels[first + i]);
  }
  for (; first < rows; ++first) out[first] = derive(inputs[first], labels[first]);
}

template <PointLoss L>
void derive_chunk(const L& loss, const Chunk& chunk) {
  const std::size_t rows = chunk.labels.size();
  const auto outputs = static_cast<std::size_t>(outputs_of(loss));
  if constexpr (LinkedLoss<L>) {
    apply_link_to_rows(loss.link(), chunk.isa, chunk.scores, chunk.score_stride, outputs, rows,
                       chunk.scratch, chunk.stride);
    for (std::size_t k = 0; k < outputs; ++k) {
      derive_rows(chunk.scratch + k * chunk.stride, chunk.labels.data(), rows,
                  chunk.out + k * chunk.stride,
                  [&loss, output = static_cast<int>(k)](double p, double y) {
                    return loss.derivatives_at(p, y, output);
                  });
    }
  } else if constexpr (ScalarLoss<L>) {
    derive_rows(chunk.scores, chunk.labels.data(), rows, chunk.out,
                [&loss](double score, double y) { return loss.derivatives(score, y); });
  } else {
    std::vector<Derivatives> row(outputs);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t k = 0; k < outputs; ++k)
        chunk.scratch[k] = chunk.scores[k * chunk.score_stride + i];
      loss.derivatives(std::span<const double>(chunk.scratch, outputs), chunk.labels[i],
                       std::span(row));
      for (std::size_t k = 0; k < outputs; ++k) chunk.out[k * chunk.stride + i] = row[k];
    }
  }
}

template <SpanLoss L>
void derive_span_chunk(const L& loss, const Chunk& chunk) {
  std::vector<double> labels(to_size(loss.targets()));
  for (std::size_t i = 0; i < chunk.labels.size(); ++i) {
    const double* first = &chunk.labels[i];
    for (std::size_t k = 0; k < labels.size(); ++k) labels[k] = first[k * chunk.label_stride];
    chunk.out[i] = loss.derivatives(chunk.scores[i], std::span<const double>(labels));
  }
}

}  // namespace spinney::detail
