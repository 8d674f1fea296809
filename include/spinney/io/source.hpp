#pragma once

// Gets a model's bytes from a file or a stream, and tells their format.

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "spinney/base/text.hpp"
#include "spinney/io/native.hpp"
#include "spinney/model/loss_names.hpp"

namespace spinney::detail {

/// The format may lack a mark. It starts with a float, a count of features, a count of classes and
/// two flags, of four bytes each.
inline bool is_old_xgboost_binary(std::string_view bytes) {
  if (bytes.starts_with("binf")) return true;
  const auto is_zero = [&](std::size_t at, std::size_t count) {
    return bytes.substr(at, count).find_first_not_of('\0') == std::string_view::npos;
  };
  const auto has_likely_count = [&] { return !is_zero(4, 4) && (bytes[7] & 0xf0) == 0; };
  return bytes.size() >= 20 && has_likely_count() && is_zero(13, 3) && is_zero(17, 3);
}

/// The first key of the JSON object tells.
inline bool is_catboost_json(std::string_view text) {
  take_until(text, '"');
  const std::string_view key = take_until(text, '"');
  return key == "ctr_data" || key == "features_info" || key == "model_info" ||
         key == "oblivious_trees" || key == "scale_and_bias" || key == "trees";
}

/// The first bytes tell. A few of them may not tell CatBoost's JSON from XGBoost's.
[[gnu::cold]] inline Library maker_of(std::string_view bytes) {
  constexpr auto code = ErrorCode::invalid_model;
  if (bytes.empty()) fail(code, "the model is empty");
  if (native::magic.starts_with(bytes.substr(0, native::magic.size()))) return Library::spinney;
  if (bytes.starts_with("CBM1")) {
    fail(
        code,
        "this is a model in CatBoost's binary format, which is not supported; load it in CatBoost, "
        "and use save_model(path, format=\"json\", pool=training_pool)");
  }
  if (is_old_xgboost_binary(bytes)) {
    fail(code,
         "this looks like a model in XGBoost's old binary format, which is not supported; load it "
         "in an XGBoost before 3.1, and save as JSON");
  }
  std::string_view text = without_byte_order_mark(bytes);
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  if (text.starts_with('{')) return is_catboost_json(text) ? Library::catboost : Library::xgboost;
  if (text.starts_with('[') || text.starts_with("booster[")) {
    fail(code, "this looks like XGBoost's dump_model, which cannot be loaded; use its save_model");
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail(code, "the model is UTF-16 text; save it as UTF-8");
  }
  if (text.starts_with("\x1f\x8b")) fail(code, "the model is gzipped; unpack it first");
  if (text.starts_with('\x80')) fail(code, "this looks like a Python pickle; use save_model");
  if (take_line(text) == "tree") return Library::lightgbm;
  fail(code, "this is not a spinney, LightGBM or XGBoost model, nor CatBoost's JSON");
}

inline void check_imported_size(std::uint64_t size) {
  if (size > max_imported_bytes)
    fail(ErrorCode::invalid_model, "the model is over the limit of 2 GiB");
}

/// Takes a spinney model's own bytes, or all that is left for another format. `known_size`, if not
/// 0, is that of the whole stream.
[[gnu::cold]] inline std::string take_model_bytes(std::istream& in, std::uint64_t known_size = 0) {
  if (!in) fail(ErrorCode::io, "the stream cannot be read");
  std::string bytes;
  const auto fill_to = [&](std::uint64_t size) {
    while (in && bytes.size() < size) {
      const std::size_t have = bytes.size();
      bytes.resize(
          std::min<std::uint64_t>(size, have < known_size ? known_size + 1 : have + 65536));
      in.read(bytes.data() + have, static_cast<std::streamsize>(bytes.size() - have));
      bytes.resize(have + static_cast<std::size_t>(in.gcount()));
    }
    if (in.bad()) fail(ErrorCode::io, "reading the model failed");
  };
  fill_to(native::header_bytes);
  if (maker_of(bytes) == Library::spinney) {
    fill_to(native::read_header(bytes).size);
  } else {
    check_imported_size(known_size);
    fill_to(max_imported_bytes + 1);
  }
  return bytes;
}

/// Returns `use(bytes)`, and names the file in any error.
template <class Use>
[[gnu::cold]] auto with_model_file(const std::filesystem::path& path, const Use& use) {
  std::ifstream in(path, std::ios::binary);
  if (!in) {
    fail(ErrorCode::io, "cannot open ", path.native(), ": ",
         std::generic_category().message(errno));
  }
  try {
    std::error_code no_size;
    const std::uintmax_t size = std::filesystem::file_size(path, no_size);
    const std::string bytes = take_model_bytes(in, no_size ? 0 : size);
    if (maker_of(bytes) == Library::spinney && in.peek() != std::ifstream::traits_type::eof()) {
      fail(ErrorCode::invalid_model, "the model has bytes after its end");
    }
    return use(std::as_bytes(std::span(bytes)));
  } catch (const Error& error) {
    fail(error.code(), path.native(), ": ", error.what());
  }
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace spinney::detail
