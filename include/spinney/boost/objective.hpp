#pragma once

// Where the loss's type ends. Its derivatives are inlined into loops over a chunk of rows here,
// and everything after this is compiled once.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "spinney/data/dataset.hpp"
#include "spinney/loss/defaults.hpp"

namespace spinney::detail {

/// Some consecutive rows. Output k of row i has its score at scores[k * score_stride + i].
struct Chunk {
  const double* scores;
  std::size_t score_stride;
  std::span<const double> labels;
  Isa isa;
  /// Room for outputs x `stride` of each.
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

template <Loss L>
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

/// `which` names the dataset in the error.
template <Loss L>
void check_labels(const L& loss, const Dataset& data, std::string_view which) {
  const std::span<const double> labels = data.targets().labels;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (accepts_label(loss, labels[row])) continue;
    fail(ErrorCode::invalid_data, which, " row ", data.input_row(row), ": the label must be ",
         label_rule_of(loss), ", not ", labels[row]);
  }
}

/// A loss, bound to a dataset's labels.
struct Objective {
  std::string name;
  Link link;
  std::vector<double> start_scores;
  std::function<void(const Chunk&)> derive;
  std::function<void(const Dataset&, std::string_view)> check_labels;
};

template <Loss L>
Objective make_objective(const L& loss, const Dataset& data) {
  const int outputs = outputs_of(loss);
  check_option(outputs >= 1, "the loss's outputs", "at least 1", outputs);
  check_labels(loss, data, "training");
  Objective objective{
      name_of(loss), link_of(loss), start_scores_of(loss, data.targets()),
      [loss](const Chunk& chunk) { derive_chunk(loss, chunk); },
      [loss](const Dataset& other, std::string_view which) { check_labels(loss, other, which); }};
  const std::vector<double>& starts = objective.start_scores;
  if (starts.size() != static_cast<std::size_t>(outputs)) {
    fail(ErrorCode::invalid_option, "the loss gives ", starts.size(), " start scores for ", outputs,
         " outputs");
  }
  if (!std::all_of(starts.begin(), starts.end(), math::is_finite)) {
    fail(ErrorCode::not_finite,
         "the start score is not finite: the labels or weights are too large");
  }
  return objective;
}

}  // namespace spinney::detail
