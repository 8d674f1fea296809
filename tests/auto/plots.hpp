#pragma once

#include "support/tables.hpp"

namespace test {

/// What only searched columns show well: the label is the product of two signed numbers, plus an
/// effect of each pair of 8 crops and 8 soils, plus noise with a deviation of 0.058.
inline Table plots(int seed, int rows) {
  Random random(seed);
  Table table{Eigen::MatrixXd(rows, 5),
              Eigen::VectorXd(rows),
              {.categorical = {3, 4}, .feature_names = {"rain", "sun", "idle", "crop", "soil"}}};
  for (int i = 0; i < rows; ++i) {
    const double rain = 2 * random.signed_unit() + 0.2;
    const double sun = 2 * random.signed_unit() + 0.2;
    const double idle = random.unit();
    const int crop = random.below(8);
    const int soil = random.below(8);
    table.X.row(i) << rain, sun, idle, crop, soil;
    table.y[i] =
        2 * rain * sun + (crop * soil + crop + 3 * soil) % 5 / 3.0 + random.signed_unit() / 5;
  }
  return table;
}

}  // namespace test
