#pragma once

// spinney's own model format. docs/formats.md gives the layout.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <type_traits>
#include <utility>
#include <vector>

#include <string>
#include <string_view>

#include "spinney/base/bytes.hpp"
#include "spinney/base/text.hpp"
#include "spinney/io/checksum.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::native {

inline constexpr std::string_view magic{"\x89spinney", 8};
/// Version 2 is version 1 with sections after it.
inline constexpr std::uint32_t latest_version = 2;
inline constexpr std::size_t header_bytes = magic.size() + 4 + 8;
inline constexpr std::size_t checksum_bytes = 4;

/// The body's layout, for a ByteWriter with a const Forest or a ByteReader with a Forest.
template <class Io, class ForestType>
void transfer(Io& io, ForestType& forest) {
  const auto number = [&](auto& value) { io.fields(value); };
  const auto text = [&](auto& string) { io.text(string); };
  const auto leaf = [&](auto& l) { io.fields(l.value, l.hessian, l.rows); };

  io.list(forest.schema.features, [&](auto& feature) {
    text(feature.name);
    io.fields(feature.categorical);
    io.list(feature.categories, text);
  });
  io.list(forest.schema.class_labels, text);
  io.fields(forest.link, forest.link_scale, forest.averaged, forest.absent_is_missing,
            forest.parallel_trees);
  io.dictionary(forest.attributes, text);
  io.list(forest.start_scores, number);
  io.list(forest.trees, [&](auto& tree) {
    io.list(tree.nodes, [&](auto& n) {
      io.fields(n.feature, n.left, n.right, n.categorical, n.missing, n.missing_left, n.float_codes,
                n.threshold, n.first_category, n.category_count, n.gain);
      leaf(n.unsplit);
    });
    io.list(tree.leaves, leaf);
    io.list(tree.categories, number);
    io.list(tree.leaf_ids, number);
  });
}

/// Calls `visit(name, is_needed, transfer)` for each section that this release knows.
template <class ForestType, class Visit>
void for_each_section(ForestType& forest, const Visit& visit) {
  visit("tree_places", !forest.places.empty(), [&](auto& io) {
    io.list(forest.places, [&](auto& place) { io.fields(place.round, place.output); });
  });
  visit("vector_leaves", forest.has_vector_leaves(), [&](auto& io) {
    for (auto& tree : forest.trees) io.list(tree.values, [&](auto& value) { io.fields(value); });
  });
  auto& schema = forest.schema;
  const auto is_dated = [](const Feature& feature) { return feature.notation != Notation::number; };
  visit("notations", std::ranges::any_of(schema.features, is_dated), [&](auto& io) {
    for (auto& feature : schema.features) io.fields(feature.notation);
  });
  visit("missing_marks", !schema.missing_marks.empty(),
        [&](auto& io) { io.list(schema.missing_marks, [&](auto& mark) { io.text(mark); }); });
  visit("sparse_indices", !schema.sparse_indices.empty(),
        [&](auto& io) { io.list(schema.sparse_indices, [&](auto& index) { io.fields(index); }); });
  visit("interval", forest.interval.has_value(), [&](auto& io) {
    if constexpr (!std::is_const_v<ForestType>) forest.interval.emplace();
    io.fields(forest.interval->level, forest.interval->margin);
  });
  visit("derived", !forest.derived.empty(), [&](auto& io) {
    const auto number = [&](auto& value) { io.fields(value); };
    io.list(forest.derived, [&](auto& column) {
      io.text(column.name);
      io.fields(column.kind);
      io.list(column.sources, number);
      io.list(column.numbers, number);
      io.list(column.keys, number);
    });
  });
  visit("floor", forest.floor.has_value(), [&](auto& io) {
    if constexpr (!std::is_const_v<ForestType>) forest.floor.emplace();
    io.fields(*forest.floor);
  });
  visit("class_threshold", forest.class_threshold != 0.5,
        [&](auto& io) { io.fields(forest.class_threshold); });
}

/// A name and its bytes.
using Sections = std::vector<std::pair<std::string, std::string>>;

template <class Io, class List>
void transfer_sections(Io& io, List& sections) {
  io.list(sections, [&](auto& section) {
    io.text(section.first);
    io.text(section.second);
  });
}

/// A section may change what the model predicts, so none is ever skipped.
[[gnu::cold]] inline void read_sections(ByteReader& body, Forest& forest) {
  Sections sections;
  transfer_sections(body, sections);
  std::set<std::string_view> seen;
  for (const auto& section : sections) {
    const auto refuse = [&](std::string_view why) {
      fail(ErrorCode::invalid_model, "the model's section ", excerpt(section.first), why);
    };
    if (!seen.insert(section.first).second) refuse(" is there twice");
    ByteReader reader(section.second);
    bool is_known = false;
    for_each_section(forest, [&](std::string_view name, bool, const auto& transfer_section) {
      if (name != section.first) return;
      is_known = true;
      transfer_section(reader);
    });
    if (!is_known) refuse(" is unknown to this release; a later one may read it");
    if (!reader.at_end()) refuse(" has bytes after its end");
  }
}

/// As version 1 unless it needs a section, so that servers of release 1.0 load ordinary models.
[[gnu::cold]] inline std::string write(const Forest& forest) {
  ByteWriter body;
  transfer(body, forest);
  Sections sections;
  for_each_section(forest,
                   [&](std::string_view name, bool is_needed, const auto& transfer_section) {
                     if (!is_needed) return;
                     ByteWriter section;
                     transfer_section(section);
                     sections.emplace_back(name, std::move(section.bytes));
                   });
  const std::uint32_t version = sections.empty() ? 1 : 2;
  if (version == 2) transfer_sections(body, sections);
  ByteWriter file{std::string(magic)};
  file.fields(version, std::uint64_t{header_bytes + body.bytes.size() + checksum_bytes});
  file.bytes += body.bytes;
  file.fields(crc32(file.bytes));
  return std::move(file.bytes);
}

struct Header {
  std::uint32_t version = 0;
  /// Of the whole file.
  std::uint64_t size = 0;
};

inline Header read_header(std::string_view bytes) {
  constexpr auto code = ErrorCode::invalid_model;
  if (bytes.size() < header_bytes) fail(code, "the model is cut short, within its header");
  Header header;
  ByteReader(bytes.substr(magic.size())).fields(header.version, header.size);
  if (header.version == 0 || header.version > latest_version) {
    fail(code, "the model has format version ", header.version,
         ", but this release reads versions 1 to ", latest_version);
  }
  if (header.size < header_bytes + checksum_bytes) fail(code, "the model's header is damaged");
  return header;
}

inline Forest read(std::string_view bytes) {
  constexpr auto code = ErrorCode::invalid_model;
  const auto [version, size] = read_header(bytes);
  if (bytes.size() != size) {
    fail(code, bytes.size() < size ? "the model is cut short" : "the model has bytes after its end",
         ": its header says ", size, " bytes, but there are ", bytes.size());
  }
  const std::string_view covered = bytes.substr(0, size - checksum_bytes);
  std::uint32_t checksum = 0;
  ByteReader(bytes.substr(covered.size())).fields(checksum);
  if (checksum != crc32(covered)) fail(code, "the model is damaged: its checksum does not match");

  Forest forest;
  ByteReader body(covered.substr(header_bytes));
  transfer(body, forest);
  if (version == 2) read_sections(body, forest);
  if (!body.at_end()) fail(code, "the model has bytes after its last tree or section");
  return forest;
}

}  // namespace spinney::detail::native
