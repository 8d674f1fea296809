#pragma once

#include <array>
#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace spinney {

enum class ErrorCode {
  invalid_option,  ///< An option is out of range or contradicts the data.
  invalid_data,    ///< Features, labels or weights are unusable.
  invalid_model,   ///< A model is cut, damaged or of an unknown format.
  not_finite,      ///< Training produced an infinite or undefined number.
  io,              ///< A file, a stream or the network failed.
  other_rank,      ///< Another rank of the cluster threw something that is no `Error`.
};

/// The library's one exception type. Its message names the option, row or column at fault;
/// rows, columns and rounds are counted from 0.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

namespace detail {

template <class Number>
[[gnu::noinline]] void append_number(std::string& text, Number number) {
  std::array<char, 32> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + 32, number).ptr;
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

template <class Part>
void append_text(std::string& text, const Part& part) {
  if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, bool>) {
    using Wide = std::conditional_t<std::is_signed_v<Part>, long long, unsigned long long>;
    append_number(text, Wide{part});
  } else if constexpr (std::is_arithmetic_v<Part>) {
    append_number(text, part);
  } else if constexpr (requires { part.is_given(); }) {
    append_text(text, part.value());
  } else {
    text += std::string_view(part);
  }
}

/// A view of some text or a number. All messages are built by one function from a list of these,
/// which keeps each of the many calls small and quick to compile.
class Piece {
 public:
  Piece(const char* text)
      : part_(text),
        append_([](std::string& to, const void* part) { to += static_cast<const char*>(part); }) {}

  template <class Part>
  Piece(const Part& given)
      : part_(&given), append_([](std::string& to, const void* part) {
          append_text(to, *static_cast<const Part*>(part));
        }) {}

  void append_to(std::string& text) const { append_(text, part_); }

 private:
  const void* part_;
  void (*append_)(std::string&, const void*);
};

[[gnu::noinline]] inline std::string join(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) piece.append_to(text);
  return text;
}

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_error(
    ErrorCode code, std::initializer_list<Piece> pieces) {
  throw Error(code, join(pieces));
}

/// Joins text and numbers. Numbers are exact and ignore the locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return join({parts...});
}

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  throw_error(code, {parts...});
}

template <class Value>
void check_option(bool holds, std::string_view name, std::string_view rule, Value value) {
  if (!holds) fail(ErrorCode::invalid_option, "option ", name, " must be ", rule, ", not ", value);
}

}  // namespace detail
}  // namespace spinney
