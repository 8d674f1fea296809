#pragma once

#include "support/tables.hpp"

namespace test {

/// What trees alone learn slowly: the label is the small difference of two close columns, plus the
/// effect of one of 40 shops and of a weekday, plus noise with a deviation of 0.144.
inline Table shops(int seed, int rows) {
  Random random(seed);
  Table table{Eigen::MatrixXd(rows, 4),
              Eigen::VectorXd(rows),
              {.categorical = {2, 3}, .feature_names = {"price", "cost", "shop", "day"}}};
  for (int i = 0; i < rows; ++i) {
    const double cost = 1 + 8 * random.unit();
    const double margin = random.signed_unit();
    const int shop = random.below(40);
    const int day = random.below(3);
    table.X.row(i) << cost + margin, cost, shop, day;
    table.y[i] = 2 * margin + (shop * 7 % 16 - 8) / 8.0 + day / 4.0 + random.signed_unit() / 2;
  }
  return table;
}

}  // namespace test
