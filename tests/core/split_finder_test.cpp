#include <algorithm>
#include <spinney/policy/split_finder.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {
namespace {

/// Rows of one feature. Bin -1 is missing. All sums of these numbers are exact.
class BinnedRows {
 public:
  BinnedRows(Random& random, int bin_count, double missing_share) : bins(bin_count) {
    for (int i = random.below(120); i >= 0; --i) {
      const int bin = random.chance(missing_share) ? -1 : random.below(bin_count);
      const Sums row{random.signed_unit() + 0.125 * (bin % 3), 0.0625 + random.unit(), 1};
      (bin < 0 ? missing : bins[bin]) += row;
      rows_.emplace_back(bin, row);
    }
  }

  /// The gain of one division of the rows, or 0 if it is not allowed.
  template <class GoesLeft>
  [[nodiscard]] double gain(const TreeOptions& options, const GoesLeft& goes_left) const {
    Sums left;
    Sums right;
    for (const auto& [bin, row] : rows_) (goes_left(bin) ? left : right) += row;
    if (std::min(left.rows, right.rows) < options.min_rows) return 0;
    if (std::min(left.hessian, right.hessian) < options.min_hessian) return 0;
    const double gain = LeafSolver{options.l2, options.l1, options.max_step}.gain(left, right);
    return gain > std::max(options.min_gain, 1e-12) ? gain : 0;
  }

  [[nodiscard]] double gain_of_set(const TreeOptions& options,
                                   const std::vector<std::size_t>& set) const {
    return gain(options, [&](int bin) { return std::ranges::count(set, bin) > 0; });
  }

  std::vector<Sums> bins;
  Sums missing;

 private:
  std::vector<std::pair<int, Sums>> rows_;
};

TreeOptions random_limits(Random& random) {
  return {.min_rows = random.one_of({1, 5, 20}),
          .min_hessian = random.one_of({0.0, 4.0}),
          .min_gain = random.one_of({0.0, 0.3}),
          .l2 = random.one_of({0.0, 1.0}),
          .l1 = random.one_of({0.0, 0.5}),
          .max_step = random.one_of({0.0, 0.3})};
}

constexpr CategoricalOptions unguarded{
    .max_one_against_rest = 0, .min_group_rows = 1, .smoothing = 0, .l2 = 0};

}  // namespace

TEST_CASE("sorting the ends of a list agrees with sorting all of it", "[core]") {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    std::vector<std::int64_t> keys(random.below(random.one_of({14, 60, 900})));
    for (std::int64_t i = 0; std::int64_t & key : keys)
      key = std::int64_t{random.below(random.one_of({1, 3, 1000})) - 1} * 1024 + i++;
    std::vector<std::int64_t> sorted = keys;
    std::sort(sorted.begin(), sorted.end());
    const int low = random.below(static_cast<int>(keys.size()) + 1);
    const int high = random.below(static_cast<int>(keys.size()) / 2 + 1);
    detail::sort_ends(keys, low, high);
    REQUIRE(std::equal(keys.begin(), keys.begin() + low, sorted.begin()));
    REQUIRE(std::equal(keys.end() - high, keys.end(), sorted.end() - high));
  }
}

TEST_CASE("a numeric split is the best of all thresholds and both missing sides", "[core]") {
  int found = 0;
  for (int seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const TreeOptions options = random_limits(random);
    const int bins = 1 + random.below(30);
    const BinnedRows rows(random, bins, random.one_of({0.0, 0.2}));
    const auto gain_of = [&](int last, bool missing_left) {
      return rows.gain(options, [=](int bin) { return bin < 0 ? missing_left : bin <= last; });
    };
    double best = 0;
    for (int last = -1; last < bins; ++last)
      best = std::max({best, gain_of(last, true), gain_of(last, false)});

    const Split split = SplitFinder(options).numeric(rows.bins, rows.missing);
    REQUIRE(split.gain == best);
    if (!split) continue;
    ++found;
    REQUIRE(gain_of(static_cast<int>(split.last_left_bin), split.missing_left) == best);
    REQUIRE(split.left_value ==
            LeafSolver{options.l2, options.l1, options.max_step}.value(split.left));
  }
  CHECK(found > 500);
}

TEST_CASE("with few categories, the best one stands against the rest", "[core]") {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const TreeOptions options = random_limits(random);
    const BinnedRows rows(random, 3, 0.1);
    double best = 0;
    for (std::size_t bin = 0; bin < 3; ++bin)
      best = std::max(best, rows.gain_of_set(options, {bin}));
    const Split split = SplitFinder(options).categorical(rows.bins, rows.missing);
    REQUIRE(split.gain == best);
    REQUIRE(rows.gain_of_set(options, split.left_bins) == best);
  }
}

TEST_CASE("without its guards, a categorical split is the best of all subsets", "[core]") {
  const TreeOptions options{.min_rows = 1, .min_hessian = 0, .l2 = 0, .categorical = unguarded};
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const int bins = 2 + random.below(7);
    const BinnedRows rows(random, bins, 0);
    double best = 0;
    for (int set = 0; set < 1 << bins; ++set) {
      best = std::max(best, rows.gain(options, [set](int bin) { return (set >> bin & 1) != 0; }));
    }
    const Split split = SplitFinder(options).categorical(rows.bins);
    REQUIRE(split.gain == best);
    REQUIRE(rows.gain_of_set(options, split.left_bins) == best);
  }
}

TEST_CASE("each categorical guard has its effect", "[core]") {
  // In order of G / H: bins 4, 0, 2, 5, 1, 3.
  const std::vector<Sums> bins{{-30, 60, 60}, {20, 60, 60}, {-24, 60, 60},
                               {22, 60, 60},  {-5, 5, 5},   {17, 60, 60}};
  const auto find = [&](const CategoricalOptions& rules) {
    return Split(SplitFinder({.l2 = 0, .categorical = rules}).categorical(bins));
  };
  CHECK(find(unguarded).left_bins == std::vector<std::size_t>{0, 2, 4});

  const Split by_default = find({});
  CHECK(by_default.left_bins == std::vector<std::size_t>{0, 2});  // bin 4 is too rare to list
  CHECK(by_default.gain == Approx(54.0 * 54 / (120 + 10) + 54.0 * 54 / (185 + 10)));
  CHECK(by_default.left_value == Approx(54.0 / (120 + 10)));

  CHECK(find({.max_categories = 1, .min_group_rows = 1}).left_bins == std::vector<std::size_t>{0});
  CHECK(find({.max_one_against_rest = 7}).left_bins == std::vector<std::size_t>{0});
  CHECK_FALSE(find({.max_one_against_rest = 0, .min_group_rows = 160}));

  const Split single = find({.min_group_rows = 160});
  CHECK(single.left_bins == std::vector<std::size_t>{0});
  CHECK(single.left_value == 30.0 / 60);
}

TEST_CASE("rounding error is not mistaken for gain", "[core]") {
  const std::vector<Sums> alike(40, {0.1, 0.3, 30});
  CHECK_FALSE(SplitFinder({.l2 = 0}).numeric(alike));
}

}  // namespace test
