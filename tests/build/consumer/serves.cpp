// A file that only serves.

#include <array>
#include <spinney/model.hpp>

double score(const char* path, std::span<const float> row) {
  std::array<double, 1> out{};
  spinney::Model::load(path).predict_row(row, out);
  return out[0];
}
