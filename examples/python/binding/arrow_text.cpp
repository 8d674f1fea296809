// Codes a column of text straight from its memory, through Arrow's C stream interface. Polars,
// pyarrow and pandas's strings all have that.

#include <cstdint>
#include <cstring>

#include "binding.hpp"

namespace binding {
namespace {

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
std::string_view text_between_offsets(const void** buffers, std::int64_t i) {
  const auto* const ends = static_cast<const Offset*>(buffers[1]);
  return {static_cast<const char*>(buffers[2]) + ends[i],
          static_cast<std::size_t>(ends[i + 1] - ends[i])};
}

/// A view holds up to 12 bytes in the place of its last three members.
std::string_view text_of_view(const void** buffers, std::int64_t i) {
  struct {
    std::uint32_t size, prefix, buffer, offset;
  } view;
  const char* const own = static_cast<const char*>(buffers[1]) + 16 * i;
  std::memcpy(&view, own, sizeof view);
  if (view.size <= 12) return {own + 4, view.size};
  return {static_cast<const char*>(buffers[2 + view.buffer]) + view.offset, view.size};
}

template <auto text_at>
void add_codes(const ArrowArray& array, spinney::TextCoder& coder) {
  const nb::gil_scoped_release unlocked;
  const auto* const valid = static_cast<const std::uint8_t*>(array.buffers[0]);
  coder.codes.resize(coder.codes.size() + array.length, spinney::TextCoder::null);
  std::int32_t* out = coder.codes.data() + coder.codes.size() - array.length;
  for (std::int64_t i = array.offset; i < array.offset + array.length; ++i, ++out) {
    if (valid == nullptr || (valid[i / 8] >> i % 8 & 1) != 0)
      *out = coder.code_of(text_at(array.buffers, i));
  }
}

}  // namespace

spinney::NamedColumn arrow_text(const std::string& name, const nb::capsule& capsule) {
  auto* const stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  const auto require = [&](bool holds) {
    if (!holds) throw nb::value_error(("column \"" + name + "\" gave no Arrow text").c_str());
  };
  Released<ArrowSchema> schema;
  require(stream->get_schema(stream, &schema) == 0);
  const std::string_view format = schema.format;
  require(format == "u" || format == "U" || format == "vu");
  const auto add = format == "u"   ? add_codes<text_between_offsets<std::int32_t>>
                   : format == "U" ? add_codes<text_between_offsets<std::int64_t>>
                                   : add_codes<text_of_view>;
  for (spinney::TextCoder coder;;) {
    Released<ArrowArray> chunk;
    require(stream->get_next(stream, &chunk) == 0);
    if (chunk.release == nullptr) return {name, std::move(coder)};
    add(chunk, coder);
  }
}

}  // namespace binding
