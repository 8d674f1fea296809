#pragma once

// The parts that all versions of the format share. Each is stated once, for a writer with a const
// Forest and for a reader with a Forest.

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "spinney/base/text.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::native {

template <class Io, class ForestType>
[[gnu::cold]] void transfer_head(Io& io, ForestType& forest) {
  const auto text = [&](auto& string) { io.text(string); };
  io.list(forest.schema.features, [&](auto& feature) {
    text(feature.name);
    io.fields(feature.categorical);
    io.list(feature.categories, text);
  });
  io.list(forest.schema.class_labels, text);
  io.fields(forest.link, forest.link_scale, forest.averaged, forest.absent_is_missing,
            forest.parallel_trees);
  io.dictionary(forest.attributes, text);
  io.list(forest.start_scores, [&](auto& score) { io.fields(score); });
}

/// Calls `visit(name, is_needed, transfer)` for each section that a model may have.
template <class Io, class ForestType, class Visit>
[[gnu::cold]] void for_each_section(Io& io, ForestType& forest, const Visit& visit) {
  visit("tree_places", !forest.places.empty(), [&] {
    io.list(forest.places, [&](auto& place) { io.fields(place.round, place.output); });
  });
  auto& schema = forest.schema;
  bool has_notations = false;
  for (const Feature& feature : schema.features)
    has_notations |= feature.notation != Notation::number;
  visit("notations", has_notations, [&] {
    for (auto& feature : schema.features) io.fields(feature.notation);
  });
  visit("missing_marks", !schema.missing_marks.empty(),
        [&] { io.list(schema.missing_marks, [&](auto& mark) { io.text(mark); }); });
  visit("sparse_indices", !schema.sparse_indices.empty(),
        [&] { io.list(schema.sparse_indices, [&](auto& index) { io.fields(index); }); });
  visit("interval", forest.interval.has_value(), [&] {
    if constexpr (!std::is_const_v<ForestType>) forest.interval.emplace();
    io.fields(forest.interval->level, forest.interval->margin);
  });
  visit("floor", forest.floor.has_value(), [&] {
    if constexpr (!std::is_const_v<ForestType>) forest.floor.emplace();
    io.fields(*forest.floor);
  });
  visit("class_threshold", forest.class_threshold != 0.5,
        [&] { io.fields(forest.class_threshold); });
}

/// Reads the section that a file has just named. A section may change what the model predicts, so
/// none is ever skipped.
class SectionFinder {
 public:
  /// `for_each(visit)` visits the known sections.
  template <class ForEach>
  [[gnu::cold]] void read(std::string_view name, const ForEach& for_each) {
    std::uint64_t bit = 1;
    bool is_known = false;
    for_each([&](std::string_view known, bool, const auto& transfer) {
      bit *= 2;
      if (known != name) return;
      if ((std::exchange(seen_, seen_ | bit) & bit) != 0) refuse(name, " is there twice");
      is_known = true;
      transfer();
    });
    if (!is_known) refuse(name, " is unknown to this release; a later one may read it");
  }

  [[noreturn, gnu::noinline]] static void refuse(std::string_view name, const char* fault) {
    fail(ErrorCode::invalid_model, "the model's section ", excerpt(name), fault);
  }

 private:
  /// A bit for each known section.
  std::uint64_t seen_ = 0;
};

}  // namespace spinney::detail::native
