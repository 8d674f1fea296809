// Reads a column straight from its memory, through Arrow's C stream interface. Polars, pyarrow and
// pandas's strings all have that.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <memory>

#include "binding.hpp"

namespace binding {
namespace {

using spinney::NamedColumn;

// These three have the layouts that Arrow fixes.

struct ArrowSchema {
  const char *format, *name, *metadata;
  std::int64_t flags, child_count;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length, null_count, offset, buffer_count, child_count;
  const void** buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

template <class Part>
struct Released : Part {
  Released() : Part{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

template <class Offset>
std::string_view text_between_offsets(const void** buffers, std::size_t i) {
  const auto* const ends = static_cast<const Offset*>(buffers[1]);
  return {static_cast<const char*>(buffers[2]) + ends[i],
          static_cast<std::size_t>(ends[i + 1] - ends[i])};
}

/// A view holds up to 12 bytes in the place of its last three members.
std::string_view text_of_view(const void** buffers, std::size_t i) {
  struct {
    std::uint32_t size, prefix, buffer, offset;
  } view;
  const char* const own = static_cast<const char*>(buffers[1]) + 16 * i;
  std::memcpy(&view, own, sizeof view);
  if (view.size <= 12) return {own + 4, view.size};
  return {static_cast<const char*>(buffers[2 + view.buffer]) + view.offset, view.size};
}

/// The parts of a column. Part c has the rows from `ends[c]` up to `ends[c + 1]`.
struct Chunks {
  std::deque<Released<ArrowArray>> arrays;
  std::vector<std::size_t> ends{0};
};

/// Calls `use(buffers, the place in them, whether it is no null)` for each of `count` rows.
template <class Use>
void for_each_row(const Chunks& chunks, std::size_t first, std::size_t count, const Use& use) {
  auto c = std::ranges::upper_bound(chunks.ends, first) - chunks.ends.begin() - 1;
  for (const std::size_t end = first + count; first < end; first = chunks.ends[++c]) {
    const ArrowArray& array = chunks.arrays[c];
    const void** const buffers = array.buffers;
    const auto* const valid = static_cast<const std::uint8_t*>(buffers[0]);
    const std::size_t shift = array.offset - chunks.ends[c];
    const std::size_t last = std::min(end, chunks.ends[c + 1]) + shift;
    for (std::size_t i = first + shift; i < last; ++i)
      use(buffers, i, valid == nullptr || (valid[i / 8] >> i % 8 & 1) != 0);
  }
}

template <auto text_at>
NamedColumn text_column(const std::string& name, const Chunks& chunks) {
  const nb::gil_scoped_release unlocked;
  spinney::TextCoder coder;
  coder.codes.resize(chunks.ends.back());
  std::int32_t* out = coder.codes.data();
  for_each_row(chunks, 0, coder.codes.size(), [&](const void** buffers, std::size_t i, bool valid) {
    *out++ = valid ? coder.code_of(text_at(buffers, i)) : spinney::TextCoder::null;
  });
  return {name, std::move(coder)};
}

template <class Number>
NamedColumn number_column(const std::string& name, const std::shared_ptr<Chunks>& chunks) {
  const auto copy = [chunks](std::size_t first, std::size_t count, double* out) {
    for_each_row(*chunks, first, count, [&](const void** buffers, std::size_t i, bool valid) {
      Number number;
      std::memcpy(&number, static_cast<const char*>(buffers[1]) + i * sizeof number, sizeof number);
      const std::array choices{spinney::math::nan, static_cast<double>(number)};
      *out++ = choices[valid ? 1 : 0];  // nulls come at random, so a branch would be slow
    });
  };
  return NamedColumn::computed(name, chunks->ends.back(), copy);
}

}  // namespace

std::optional<NamedColumn> arrow_column(const std::string& name, const nb::capsule& capsule) {
  auto* const stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  const auto check = [&](int code) {
    if (code != 0) throw nb::value_error(("column \"" + name + "\" could not be read").c_str());
  };
  Released<ArrowSchema> schema;
  check(stream->get_schema(stream, &schema));
  if (schema.dictionary != nullptr) return {};
  const auto chunks = std::make_shared<Chunks>();
  for (;;) {
    ArrowArray& array = chunks->arrays.emplace_back();
    check(stream->get_next(stream, &array));
    if (array.release == nullptr) break;
    chunks->ends.push_back(chunks->ends.back() + array.length);
  }
  const std::string_view format = schema.format;
  if (format == "u") return text_column<text_between_offsets<std::int32_t>>(name, *chunks);
  if (format == "U") return text_column<text_between_offsets<std::int64_t>>(name, *chunks);
  if (format == "vu") return text_column<text_of_view>(name, *chunks);
  if (format == "g") return number_column<double>(name, chunks);
  if (format == "f") return number_column<float>(name, chunks);
  if (format == "l") return number_column<std::int64_t>(name, chunks);
  if (format == "i") return number_column<std::int32_t>(name, chunks);
  return {};
}

}  // namespace binding
