#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "spinney/fit/data/dataset.hpp"
#include "spinney/fit/scores.hpp"

namespace spinney::detail {

/// The raw scores of a dataset's rows, with their offsets, under trees that were grown on its bins.
/// They are stored output by output.
inline std::vector<double> scores_of(const Dataset& data, const Forest& forest,
                                     const Execution& execution) {
  Workers workers(execution);
  Scores scores(data, forest.outputs(), workers);
  scores.catch_up(forest);
  std::vector<double> values(forest.outputs() * data.rows());
  for (std::size_t k = 0; k < forest.outputs(); ++k)
    std::copy_n(scores.of_output(k), data.rows(), values.data() + k * data.rows());
  return values;
}

}  // namespace spinney::detail
