#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <map>
#include <vector>

#include "spinney/base/option_checks.hpp"
#include "spinney/core/grow/add_split.hpp"
#include "spinney/core/grow/histogram.hpp"
#include "spinney/core/grow/partition.hpp"
#include "spinney/explain/impurity/cut_finder.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/loss/softmax.hpp"

namespace spinney::detail {

/// The schema's number of classes, or else as many as the labels need.
inline std::size_t count_classes(const Dataset& data) {
  const std::size_t named = data.schema().class_labels.size();
  check_option(named != 1, "class_labels", "at least 2 labels", named);
  const int most = named > 0 ? static_cast<int>(named) : Softmax::max_classes;
  shards_of(data).refuse_several("impurity");
  if (data.targets().columns > 1) fail(ErrorCode::invalid_data, "impurity needs one label a row");
  const std::span<const double> labels = data.targets().labels;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (is_class(labels[row], most)) continue;
    fail(ErrorCode::invalid_data, "row ", data.input_row(row),
         ": the label must be a whole number from 0 to ", most - 1, ", not ", labels[row]);
  }
  return std::max({named, std::size_t{2}, static_cast<std::size_t>(std::ranges::max(labels)) + 1});
}

/// A dataset's rows in the leaves of a growing classification tree. It uses the booster's partition
/// and histograms: one for each class, with the rows' weights in the place of their gradients.
class ClassSearch {
 public:
  /// `data` must outlive this.
  ClassSearch(const Dataset& data, const QuestionOptions& options, const Execution& execution)
      : data_(&data),
        options_(options),
        classes_(count_classes(data)),
        workers_(execution),
        partition_(data.rows(), workers_),
        copied_(data.rows()),
        weights_(data.rows()) {
    check_at_least(options.min_rows, 1, "min_rows");
    check_not_negative(options.l2, "l2");
    partition_.reset_to_all_rows();
    for (std::size_t w = 0; w < workers_.count(); ++w)
      builders_.emplace_back(contents_of(data).store, workers_.isa());
    for (std::size_t row = 0; row < data.rows(); ++row) {
      const double weight = data.targets().weight(row);
      if (weight > std::numeric_limits<float>::max()) {
        fail(ErrorCode::invalid_data, "row ", data.input_row(row), ": weight ", weight,
             " is over 3.4e38");
      }
      weights_[row] = {static_cast<float>(weight), 0};
    }
  }

  [[nodiscard]] std::size_t classes() const { return classes_; }

  [[nodiscard]] ClassSums sums_of(std::size_t leaf) const {
    ClassSums sums{0, std::vector<double>(classes_)};
    for (std::size_t block = 0; block < partition_.blocks(); ++block)
      add_rows(partition_.rows(leaf, block), sums);
    return sums;
  }

  /// The sums that `split` would give its two sides.
  std::array<ClassSums, 2> sides_of(std::size_t leaf, const Tree& tree, const Node& node) {
    binned_node_.ask(contents_of(*data_), tree, node);
    const ClassSums nothing{0, std::vector<double>(classes_)};
    std::array sides{nothing, nothing};
    for (std::size_t block = 0; block < partition_.blocks(); ++block) {
      const std::span<const Row> own = partition_.rows(leaf, block);
      std::copy(own.begin(), own.end(), copied_.data());
      const auto rows = copied_.span().first(own.size());
      const std::size_t lefts = binned_node_.divide(rows, workers_.isa(), scratch_);
      add_rows(rows.first(lefts), sides[0]);
      add_rows(rows.subspan(lefts), sides[1]);
    }
    return sides;
  }

  /// The left side stays `leaf`, and the right side becomes the next new leaf.
  void split(std::size_t leaf, const Tree& tree, const Node& node) {
    binned_node_.ask(contents_of(*data_), tree, node);
    const Partition::Division division{leaf, leaf, leaves_++};
    partition_.make_room(leaves_);
    workers_.run(partition_.blocks(), [&](std::size_t block, std::size_t worker) {
      partition_.divide(division, block, binned_node_, worker);
    });
  }

  /// Each feature's best split of the leaf; its gain is 0 where there is none.
  std::vector<Split> best_splits(std::size_t leaf) {
    std::map<std::size_t, std::vector<Row>> rows_of_class;
    Magnitudes total;
    std::size_t rows = 0;
    for (std::size_t block = 0; block < partition_.blocks(); ++block) {
      for (const Row row : partition_.rows(leaf, block)) {
        rows_of_class[class_of(row)].push_back(row);
        total.gradient = math::sum(total.gradient, weights_[row].gradient);
        ++rows;
      }
    }
    std::vector<Split> best(data_->bins().size());
    if (rows_of_class.size() < 2) return best;

    const Layout& layout = contents_of(*data_).store.layout();
    const Gradients gradients{weights_.data(), FixedPoint(total, rows)};
    const std::size_t present = rows_of_class.size();
    if (cells_.size() < present * layout.cells) cells_ = Buffer<Cell>(present * layout.cells);
    std::vector<std::span<const Row>> lists;
    lists.reserve(present);
    for (const auto& [k, list] : rows_of_class) lists.emplace_back(list);
    const auto build = [&](std::size_t task, std::size_t worker) {
      builders_[worker].begin(task / present, gradients, &cells_[task % present * layout.cells]);
      builders_[worker].add(lists[task % present]);
      builders_[worker].finish();
    };
    workers_.run(layout.panels.size() * present, build, workers_.count_for(rows, 1024));
    const auto search = [&](std::size_t s, std::size_t) {
      best[layout.slots[s].feature] = search_slot(layout.slots[s], present, gradients.scale);
    };
    workers_.run(layout.slots.size(), search, workers_.count_for(layout.cells * present, 1024));
    return best;
  }

 private:
  [[nodiscard]] std::size_t class_of(Row row) const {
    return static_cast<std::size_t>(data_->targets().labels[row]);
  }

  void add_rows(std::span<const Row> rows, ClassSums& sums) const {
    sums.rows += std::ssize(rows);
    for (const Row row : rows) sums.weights[class_of(row)] += data_->targets().weight(row);
  }

  [[nodiscard]] Split search_slot(const Slot& slot, std::size_t present, FixedPoint scale) const {
    std::vector bins(slot.bins + (slot.has_missing ? 0 : 1),
                     ClassSums{0, std::vector<double>(present)});
    for (std::size_t k = 0; k < present; ++k) {
      const Cell* cells = &cells_[k * contents_of(*data_).store.layout().cells + slot.first_cell];
      for (std::size_t bin = 0; bin < slot.bins; ++bin) {
        const Sums sums = scale.to_sums(cells[bin]);
        bins[bin].rows += sums.rows;
        bins[bin].weights[k] = sums.gradient;
      }
    }
    CutFinder finder(options_, classes_, bins);
    return slot.categorical ? std::move(finder).categorical() : std::move(finder).numeric();
  }

  const Dataset* data_;
  QuestionOptions options_;
  std::size_t classes_;
  Workers workers_;
  Partition partition_;
  std::size_t leaves_ = 1;
  BinnedNode binned_node_;
  BinnedNode::Scratch scratch_;
  Buffer<Row> copied_;
  Buffer<RowGradient> weights_;
  Buffer<Cell> cells_;
  std::vector<PanelBuilder> builders_;
};

}  // namespace spinney::detail
