#pragma once

// spinney's own model format. docs/formats.md gives the layout.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "spinney/io/checksum.hpp"
#include "spinney/io/native/coded_body.hpp"
#include "spinney/io/native/fixed_body.hpp"

namespace spinney::detail::native {

inline constexpr std::string_view magic{"\x89spinney", 8};
inline constexpr std::uint32_t latest_version = 3;
inline constexpr std::size_t header_bytes = magic.size() + 4 + 8;
inline constexpr std::size_t checksum_bytes = 4;

/// A whole file, with its header and checksum.
[[gnu::cold]] inline std::string framed(std::uint32_t version, std::string_view body) {
  ByteWriter file{std::string(magic)};
  file.fields(version, std::uint64_t{header_bytes + body.size() + checksum_bytes});
  file.bytes += body;
  file.fields(crc32(file.bytes));
  return std::move(file.bytes);
}

[[gnu::cold]] inline std::string write(const Forest& forest) {
  return framed(latest_version, write_coded_body(forest));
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
  const std::string_view body = covered.substr(header_bytes);
  if (!(version == 3 ? read_coded_body(body, forest) : read_fixed_body(body, version == 2, forest)))
    fail(code, "the model has bytes after its last tree or section");
  return forest;
}

}  // namespace spinney::detail::native
