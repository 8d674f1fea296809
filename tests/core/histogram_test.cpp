#include <spinney/core/grow/histogram.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/internals.hpp"
#include "support/isas.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

std::vector<detail::Cell> plain_histogram(const Table& table, const Dataset& data,
                                          const detail::Gradients& gradients,
                                          std::span<const detail::Row> rows) {
  const detail::Layout& layout = detail::contents_of(data).store.layout();
  std::vector<detail::Cell> cells(layout.cells);
  for (const detail::Slot& slot : layout.slots) {
    for (const detail::Row row : rows) {
      const std::uint32_t bin = data.bins()[slot.feature].bin_of(table.X(row, slot.feature));
      cells[slot.first_cell + bin] += gradients.scale.to_cell(gradients.rows[row]);
    }
  }
  return cells;
}

void check_histograms(const Table& table) {
  const Dataset data(table.X, table.y, table.options);
  Random random(1);
  detail::Magnitudes total;
  const auto row_gradients = random_gradients(random, data.rows(), total);
  const detail::Gradients gradients{row_gradients.data(), {total, data.rows()}};
  for (const double share : {1.0, 0.6, 0.01, 0.0}) {
    const auto rows = random_rows(random, data.rows(), share);
    const auto expected = plain_histogram(table, data, gradients, rows);
    for (const Isa isa : supported_isas()) {
      CAPTURE(share, name(isa));
      std::vector<detail::Cell> cells(expected.size(), detail::Cell{1, 2});
      detail::PanelBuilder builder(detail::contents_of(data).store, isa);
      for (std::size_t panel = 0; panel < detail::contents_of(data).store.layout().panels.size();
           ++panel) {
        builder.begin(panel, gradients, cells.data());
        builder.add(std::span(rows).first(rows.size() / 9));
        builder.add(std::span(rows).subspan(rows.size() / 9));
        builder.finish();
      }
      REQUIRE(std::memcmp(cells.data(), expected.data(), cells.size() * sizeof cells[0]) == 0);
    }
  }
}

}  // namespace

TEST_CASE("the kernels build the plain histogram, from every kind of storage", "[core]") {
  const Table table = table_of_every_storage(1, 9000);
  const Dataset data(table.X, table.y, table.options);
  for (const auto storage :
       {detail::Storage::bytes, detail::Storage::words, detail::Storage::lists}) {
    REQUIRE(has_storage(data, storage));
  }
  check_histograms(table);
}

TEST_CASE("the kernels build the plain histogram, for every width of panel", "[core]") {
  for (int columns = 1; columns <= 40; ++columns)
    check_histograms(random_table(columns, {100, columns}));
}

TEST_CASE("fixed point holds any scale of gradient without overflow", "[core]") {
  constexpr std::size_t rows = 1 << 16;
  for (const float size : {1e-38F, 1e-8F, 1.0F, 0x1.fffffep0F, 1e12F, 3e38F}) {
    const double sum = double{size} * rows;
    const detail::FixedPoint scale({sum, sum}, rows);
    const Sums sums = scale.to_sums(scale.to_cell({-size, size}) * rows);
    CHECK(sums.rows == rows);
    CHECK(sums.gradient == -sum);
    CHECK(sums.hessian == sum);
  }
}

}  // namespace test
