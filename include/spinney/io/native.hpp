#pragma once

// spinney's own model format. docs/formats.md gives the layout.

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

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
[[gnu::cold]] void transfer(Io& io, ForestType& forest) {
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
[[gnu::cold]] void for_each_section(ForestType& forest, const Visit& visit) {
  visit("tree_places", !forest.places.empty(), [&](auto& io) {
    io.list(forest.places, [&](auto& place) { io.fields(place.round, place.output); });
  });
  visit("vector_leaves", forest.has_vector_leaves(), [&](auto& io) {
    for (auto& tree : forest.trees) io.list(tree.values, [&](auto& value) { io.fields(value); });
  });
  auto& schema = forest.schema;
  bool has_notations = false;
  for (const Feature& feature : schema.features)
    has_notations |= feature.notation != Notation::number;
  visit("notations", has_notations, [&](auto& io) {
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

/// A section may change what the model predicts, so none is ever skipped.
[[gnu::cold]] inline void read_sections(ByteReader& body, Forest& forest) {
  std::uint32_t count = 0;
  body.fields(count);
  std::uint64_t seen = 0;  // a bit for each known section
  std::string name;
  std::string bytes;
  for (; count > 0; --count) {
    body.text(name);
    body.text(bytes);
    ByteReader reader(bytes);
    const char* fault = " is unknown to this release; a later one may read it";
    std::uint64_t bit = 1;
    for_each_section(forest, [&](std::string_view known, bool, const auto& transfer_section) {
      bit *= 2;
      if (known != name) return;
      fault = " is there twice";
      if ((std::exchange(seen, seen | bit) & bit) != 0) return;
      transfer_section(reader);
      fault = reader.at_end() ? nullptr : " has bytes after its end";
    });
    if (fault != nullptr)
      fail(ErrorCode::invalid_model, "the model's section ", excerpt(name), fault);
  }
}

/// A model is written as version 1 unless it needs a section, so that servers of release 1.0 load
/// ordinary models.
[[gnu::cold]] inline std::string write(const Forest& forest) {
  ByteWriter body;
  transfer(body, forest);
  ByteWriter sections;
  ByteWriter section;
  std::uint32_t count = 0;
  for_each_section(forest,
                   [&](std::string_view name, bool is_needed, const auto& transfer_section) {
                     if (!is_needed) return;
                     section.bytes.clear();
                     transfer_section(section);
                     sections.text(name);
                     sections.text(section.bytes);
                     ++count;
                   });
  if (count > 0) body.fields(count);
  body.bytes += sections.bytes;
  ByteWriter file{std::string(magic)};
  file.fields(std::uint32_t{count == 0 ? 1U : 2U},
              std::uint64_t{header_bytes + body.bytes.size() + checksum_bytes});
  file.bytes += body.bytes;
  file.fields(crc32(file.bytes));
  return std::move(file.bytes);
}

struct Header {
  std::uint32_t version = 0;
  /// The bytes of the whole file.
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

[[gnu::cold]] inline Forest read(std::string_view bytes) {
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
