#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/bins/feature_bins.hpp"
#include "spinney/core/bins/layout.hpp"

namespace spinney::detail {

class LayoutPlanner {
 public:
  /// Input that may be sparse can list a feature only if its `absent` value is in the common bin.
  [[gnu::cold]] LayoutPlanner(std::span<const FeatureBins> bins, std::size_t rows,
                              std::optional<double> absent)
      : bins_(bins), shared_codes_(std::min<std::size_t>(256, rows / 32)) {
    auto [dense, listed] = choose_storage(absent);
    // A leaf's total is read from its histogram, so one feature stays even if none can be split.
    if (dense.empty() && listed.empty()) dense.push_back(0);

    layout_.slot_of_feature.assign(bins.size(), Layout::no_slot);
    Features narrow;
    Features wide;
    for (const std::uint32_t j : dense) (bins[j].size() <= 256 ? narrow : wide).push_back(j);
    add_column_panels(Storage::bytes, share_columns(narrow));
    add_column_panels(Storage::words, share_columns(wide));
    add_list_panels(listed);
  }

  Layout take() && { return std::move(layout_); }

 private:
  using Features = std::vector<std::uint32_t>;

  // Costs, in updates from a column: of a listed entry, and of starting on a row of a panel.
  static constexpr double listed_cost = 2;
  static constexpr double row_list_cost = 16;
  static constexpr double row_columns_cost = 8;
  /// 256 KiB of histogram.
  static constexpr std::size_t panel_cells = 16384;

  /// The features to store in columns, and those to list. Each takes its cheaper form, unless too
  /// few do to repay visiting every row once more.
  [[nodiscard]] std::pair<Features, Features> choose_storage(std::optional<double> absent) const {
    std::vector<double> saving(bins_.size());  // by listing
    double saved = 0;
    double lost = 0;
    for (std::size_t j = 0; j < bins_.size(); ++j) {
      const FeatureBins& bins = bins_[j];
      if (bins.size() < 2) continue;
      const bool can_list = !absent || bins.common.bin == bins.bin_of(*absent);
      saving[j] =
          can_list ? column_share(bins) - listed_cost * bins.common.rest : -row_columns_cost;
      (saving[j] > 0 ? saved : lost) += std::abs(saving[j]);
    }
    std::pair<Features, Features> choice;
    for (std::uint32_t j = 0; j < bins_.size(); ++j) {
      if (bins_[j].size() < 2) continue;
      const bool lists = saved >= row_list_cost && (saving[j] > 0 || lost < row_columns_cost);
      (lists ? choice.second : choice.first).push_back(j);
    }
    return choice;
  }

  /// About how much of a column the feature would take.
  [[nodiscard]] double column_share(const FeatureBins& bins) const {
    const std::size_t size = bins.size();
    if (size * size > shared_codes_) return 1;
    return static_cast<double>(std::bit_width(size - 1)) /
           static_cast<double>(std::bit_width(shared_codes_ - 1));
  }

  /// Fills each column with the largest features that still fit.
  [[nodiscard, gnu::cold]] std::vector<Features> share_columns(const Features& features) const {
    std::vector<Features> columns;
    std::array<Features, 257> by_size;
    for (std::size_t i = features.size(); i-- > 0;) {
      const std::size_t size = bins_[features[i]].size();
      if (size > 1 && 2 * size <= shared_codes_) {
        by_size[size].push_back(features[i]);
      } else {
        columns.push_back({features[i]});
      }
    }
    std::reverse(columns.begin(), columns.end());
    for (;;) {
      Features column;
      std::size_t room = shared_codes_;
      for (std::size_t size = room; size > 1; size = std::min(size - 1, room)) {
        for (; size <= room && !by_size[size].empty(); room /= size) {
          column.push_back(by_size[size].back());
          by_size[size].pop_back();
        }
      }
      if (column.empty()) return columns;
      columns.push_back(std::move(column));
    }
  }

  [[gnu::cold]] void add_column_panels(Storage storage, const std::vector<Features>& columns) {
    std::size_t widest = 256;
    for (const Features& column : columns) {
      widest = std::max<std::size_t>(widest, bins_[column[0]].size());
    }
    const std::size_t per_panel =
        std::clamp<std::size_t>(2 * panel_cells / widest, 4, Layout::max_panel_columns);
    const std::size_t panels = ceil_div(columns.size(), per_panel);
    for (std::size_t p = 0; p < panels; ++p) {
      Panel& panel = open_panel(storage);
      const Range share = nth_share(p, panels, columns.size());
      for (std::size_t c = share.begin; c < share.end; ++c) {
        Column column{.slots = {layout_.slots.size(), layout_.slots.size() + columns[c].size()}};
        double commonest = 1;
        for (const std::uint32_t feature : columns[c]) {
          commonest *= 1 - bins_[feature].common.rest;
          add_slot(feature, column.codes);
          column.codes *= bins_[feature].size();
        }
        layout_.columns.push_back(column);
        panel.columns.end = layout_.columns.size();
        panel.codes = std::max<std::size_t>(panel.codes, column.codes);
        panel.skewed_columns += commonest > 0.5 ? 1 : 0;
        add_updates(1);
      }
    }
  }

  /// Each panel costs every row a list, so a panel grows until its lists are worth starting.
  void add_list_panels(const Features& features) {
    double remaining = 0;
    for (const std::uint32_t feature : features) remaining += bins_[feature].common.rest;
    for (const std::uint32_t feature : features) {
      if (feature == features.front() ||
          (layout_.panels.back().cells.size() >= panel_cells &&
           std::min(layout_.panels.back().updates, remaining) >= row_list_cost)) {
        open_panel(Storage::lists);
      }
      add_slot(feature, 1);
      add_updates(bins_[feature].common.rest);
      remaining -= bins_[feature].common.rest;
    }
  }

  Panel& open_panel(Storage storage) {
    const auto empty_at = [](std::size_t place) { return Range{place, place}; };
    layout_.panels.push_back({storage, empty_at(layout_.slots.size()), empty_at(layout_.cells),
                              empty_at(layout_.columns.size())});
    return layout_.panels.back();
  }

  [[gnu::cold]] void add_slot(std::uint32_t feature, std::uint32_t radix) {
    const FeatureBins& bins = bins_[feature];
    layout_.slot_of_feature[feature] = static_cast<std::uint32_t>(layout_.slots.size());
    layout_.slots.push_back({feature, static_cast<std::uint32_t>(layout_.panels.size() - 1),
                             layout_.cells, bins.size(), bins.common.bin,
                             static_cast<std::uint32_t>(layout_.columns.size()), radix,
                             bins.categorical, bins.has_missing});
    layout_.cells += bins.size();
    layout_.panels.back().slots.end = layout_.slots.size();
    layout_.panels.back().cells.end = layout_.cells;
  }

  void add_updates(double updates) {
    layout_.panels.back().updates += updates;
    layout_.updates += updates;
  }

  std::span<const FeatureBins> bins_;
  /// The most codes in a shared column. Each leaf pays to separate them, so few rows allow few.
  std::size_t shared_codes_;
  Layout layout_;
};

}  // namespace spinney::detail
