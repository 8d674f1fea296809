#pragma once

// spinney's own model format. docs/formats.md gives the layout.

#include <cstddef>
#include <cstdint>

#include <string>
#include <string_view>

#include "spinney/core/bytes.hpp"
#include "spinney/format/checksum.hpp"
#include "spinney/tree/forest.hpp"

namespace spinney::detail::native {

inline constexpr std::string_view magic{"\x89spinney", 8};
inline constexpr std::uint32_t version = 1;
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

inline std::string write(const Forest& forest) {
  ByteWriter body;
  transfer(body, forest);
  ByteWriter file{std::string(magic)};
  file.fields(version, std::uint64_t{header_bytes + body.bytes.size() + checksum_bytes});
  file.bytes += body.bytes;
  file.fields(crc32(file.bytes));
  return std::move(file.bytes);
}

/// The size of the whole file, from its first bytes.
inline std::uint64_t read_header(std::string_view bytes) {
  constexpr auto code = ErrorCode::invalid_model;

  if (bytes.size() < header_bytes) fail(code, "the model is cut short, within its header");
  std::uint32_t file_version = 0;
  std::uint64_t size = 0;
  ByteReader(bytes.substr(magic.size())).fields(file_version, size);
  if (file_version != version) {
    fail(code, "the model has format version ", file_version, ", but this release reads version ",
         version);
  }
  if (size < header_bytes + checksum_bytes) fail(code, "the model's header is damaged");
  return size;
}

inline Forest read(std::string_view bytes) {
  constexpr auto code = ErrorCode::invalid_model;
  const std::uint64_t size = read_header(bytes);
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
  if (!body.at_end()) fail(code, "the model has bytes after its last tree");
  return forest;
}

}  // namespace spinney::detail::native
