#pragma once

// Which rows each fold of `auto_train` trains on, and which it holds out.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/auto/auto_options.hpp"
#include "spinney/fit/auto/plan.hpp"
#include "spinney/fit/derive/parts.hpp"
#include "spinney/fit/folds.hpp"

namespace spinney::detail {

struct FoldPlan {
  Parts parts;
  std::vector<Fold> folds = {};
  /// The parts that each fold trains on and then, for a run on all the rows, all of them.
  std::vector<PartSet> trainings = {};
  FinalStep final_step = FinalStep::add_run;
  std::vector<Warning> warnings = {};
};

class FoldPlanner {
 public:
  /// The references must outlive it.
  FoldPlanner(const Dataset& data, const AnyLoss& loss, const AutoOptions& options,
              const Plan& plan, Units copies)
      : data_(data),
        options_(options),
        plan_(plan),
        class_of_row_(data.rows(), no_class),
        always_trains_(data.rows()) {
    result_.parts.copies = std::move(copies);
    // A count above 0 is like a class: a fold that lacks it would give a score of minus infinity.
    const Link link = loss.link();
    classes_ = link == Link::exp ? 2 : classes_of(link, to_size(loss.outputs()));
    for (std::size_t row = 0; row < data.rows() && classes_ > 0; ++row) {
      const double label = data.targets().labels[row];
      if (link == Link::exp && label == 0) continue;
      class_of_row_[row] = loss.outputs() > 1 ? static_cast<std::size_t>(label) : label > 0 ? 1 : 0;
    }
  }

  FoldPlan take() && {
    const bool has_times = !options_.times.span().empty();
    const bool has_groups = !options_.groups.span().empty();
    if (has_times && has_groups)
      fail(ErrorCode::invalid_option, "options groups and times cannot both be set");
    has_times ? divide_by_time() : divide_at_random(has_groups);
    if (result_.folds.empty()) {
      fail(ErrorCode::invalid_data,
           "no fold can learn the classes or counts that it would hold out, since ",
           has_times    ? "only the newest rows have them"
           : has_groups ? "no two groups share them"
                        : "no two rows share them");
    }
    choose_final_step(has_times);
    return std::move(result_);
  }

 private:
  static constexpr std::size_t no_class = ~std::size_t{0};

  static void check_can_hold_out(std::size_t count, std::string_view what) {
    if (count < 2)
      fail(ErrorCode::invalid_data, "auto_train needs at least 2 ", what, ", to hold one out");
  }

  /// Ten stretches of time, with equal times kept together. The last ones are held out in turn,
  /// each from a fold that trains on all before it.
  void divide_by_time() {
    constexpr std::size_t stretches = 10;
    const std::vector<double> times = numbers_of_rows(data_, options_.times, "time");
    std::vector<double> sorted = times;
    std::ranges::sort(sorted);
    std::vector<double> starts;
    for (std::size_t s = 0; s < stretches; ++s)
      starts.push_back(sorted[s * sorted.size() / stretches]);
    starts = distinct_numbers(std::move(starts));
    if (starts.size() == 1 && sorted.back() > sorted.front())
      starts.push_back(*std::ranges::upper_bound(sorted, sorted.front()));
    check_can_hold_out(starts.size(), "different times");
    Parts& parts = result_.parts;
    parts.count = starts.size();
    for (const double time : times)
      parts.of_row.push_back(to_size(std::ranges::upper_bound(starts, time) - starts.begin()) - 1);
    for (std::size_t p = parts.count - std::min(plan_.folds, parts.count / 2); p < parts.count; ++p)
      add_fold((PartSet{1} << p) - 1, PartSet{1} << p);
  }

  void divide_at_random(bool has_groups) {
    Parts& parts = result_.parts;
    Units units = parts.copies;
    if (has_groups) {
      const std::vector<double> groups = numbers_of_rows(data_, options_.groups, "group");
      const std::vector<double> distinct = distinct_numbers(groups);
      for (std::size_t row = 0; row < units.size(); ++row)
        units[row] = count_below(std::span(distinct), groups[row]);
    }
    check_can_hold_out(count_units(units), has_groups ? "groups" : "rows");
    parts.count = std::min(count_units(units), plan_.parts);
    parts.of_row =
        deal(units, has_groups ? sizes_of_units(units) : labels_of_units(units, data_.targets()),
             static_cast<int>(parts.count), options_.seed);
    keep_indispensable_rows(units);
    std::vector<std::size_t> sizes(parts.count);
    for (std::size_t row = 0; row < units.size(); ++row)
      sizes[parts.of_row[row]] += always_trains_[row] ? 0 : 1;

    // With fewer folds than parts, each takes the smallest that are left, until it has its share.
    std::vector<Row> order = rows_in({0, parts.count});
    std::erase_if(order, [&](std::size_t p) { return sizes[p] == 0; });
    const std::size_t folds = std::min(plan_.folds, order.size());
    if (folds < order.size())
      std::ranges::sort(order, {}, [&](std::size_t p) { return std::pair(sizes[p], p); });
    const std::size_t most_parts = std::max<std::size_t>(order.size() / (2 * folds), 1);
    for (std::size_t f = 0, next = 0; f < folds; ++f) {
      PartSet held_out = 0;
      for (std::size_t rows = 0, taken = 0;
           taken < most_parts && 4 * rows * plan_.parts < 3 * data_.rows(); ++taken) {
        held_out |= PartSet{1} << order[next];
        rows += sizes[order[next++]];
      }
      add_fold(parts.all() & ~held_out, held_out);
    }
  }

  /// A fold cannot do without a part that has over two thirds of the rows, or of a class. So every
  /// fold trains on the units that hold those rows, unless that would leave nothing to hold out.
  void keep_indispensable_rows(const Units& units) {
    Parts& parts = result_.parts;
    std::vector<std::size_t> rows_of_part(parts.count);
    std::vector<std::size_t> rows_of_class(classes_);
    std::vector<std::size_t> rows_of_both(classes_ * parts.count);
    for (std::size_t row = 0; row < units.size(); ++row) {
      ++rows_of_part[parts.of_row[row]];
      if (class_of_row_[row] == no_class) continue;
      ++rows_of_class[class_of_row_[row]];
      ++rows_of_both[class_of_row_[row] * parts.count + parts.of_row[row]];
    }
    std::vector<bool> is_needed(count_units(units));
    for (std::size_t row = 0; row < units.size(); ++row) {
      const std::size_t p = parts.of_row[row];
      const std::size_t c = class_of_row_[row];
      if (3 * rows_of_part[p] > 2 * units.size() ||
          (c != no_class && 3 * rows_of_both[c * parts.count + p] > 2 * rows_of_class[c]))
        is_needed[units[row]] = true;
    }
    const auto needed = to_size(std::ranges::count(is_needed, true));
    if (needed == 0 || needed == is_needed.size()) return;

    const auto rest =
        to_size(std::ranges::count_if(units, [&](std::size_t unit) { return !is_needed[unit]; }));
    const bool must_split = rest < std::min<std::size_t>(units.size() / 25, 100);
    if (must_split) {
      warn(result_.warnings, WarningCode::unused_input, "only ", rest,
           " rows are in groups that the folds could do without, so the other groups were split, "
           "and the out-of-fold loss is not that on new groups");
    }

    // The derived columns need such rows in every fit too, so they are spread over the parts.
    parts.count = plan_.parts;
    const RandomStream random(options_.seed, Purpose::folds, 1);
    for (std::size_t row = 0; row < units.size(); ++row) {
      if (!is_needed[units[row]]) continue;
      always_trains_[row] = !must_split;
      parts.of_row[row] = random[parts.copies[row]] % parts.count;
    }
  }

  [[nodiscard]] bool trains(PartSet training, std::size_t row) const {
    return always_trains_[row] || result_.parts.holds(training, row);
  }

  [[nodiscard]] std::vector<bool> classes_in(PartSet set) const {
    std::vector<bool> found(classes_);
    for (std::size_t row = 0; row < data_.rows(); ++row) {
      if (trains(set, row) && class_of_row_[row] != no_class) found[class_of_row_[row]] = true;
    }
    return found;
  }

  /// Rows of a class that the fold never saw would only hide how well it learns the others, so they
  /// are not measured. A fold that has nothing to learn, or to measure, is left out.
  void add_fold(PartSet training, PartSet held_out) {
    const std::vector<bool> seen = classes_in(training);
    const auto known = std::ranges::count(seen, true);
    const auto all = std::ranges::count(classes_in(result_.parts.all()), true);
    lacks_classes_ |= known < all;
    Fold fold;
    for (std::size_t row = 0; row < data_.rows(); ++row) {
      const std::size_t c = class_of_row_[row];
      if (trains(training, row))
        fold.training.push_back(data_.input_row(row));
      else if (result_.parts.holds(held_out, row) && (c == no_class || seen[c]))
        fold.held_out.push_back(data_.input_row(row));
    }
    if (fold.held_out.empty() || known < std::min<std::ptrdiff_t>(all, 2)) return;
    result_.folds.push_back(std::move(fold));
    result_.trainings.push_back(training);
  }

  void choose_final_step(bool has_times) {
    const std::size_t least_percent = plan_.final_step == FinalStep::refit_leaves ? 85 : 60;
    const bool is_short = std::ranges::any_of(result_.folds, [&](const Fold& fold) {
      return 100 * fold.training.size() < least_percent * data_.rows();
    });
    result_.final_step =
        has_times || is_short || lacks_classes_ ? FinalStep::replace_runs : plan_.final_step;
    if (result_.final_step != FinalStep::refit_leaves)
      result_.trainings.push_back(result_.parts.all());
  }

  const Dataset& data_;
  const AutoOptions& options_;
  const Plan& plan_;
  std::size_t classes_ = 0;
  std::vector<std::size_t> class_of_row_;
  std::vector<bool> always_trains_;
  bool lacks_classes_ = false;
  FoldPlan result_;
};

}  // namespace spinney::detail
