#pragma once

// What stands behind the handles of <spinney/c.h>, and the edge that no exception crosses.

#include <deque>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include "spinney/c.h"
#include "spinney/model.hpp"

// NOLINTBEGIN(readability-identifier-naming)

struct spinney_error {
  int code;
  const char* message;
  /// The message's storage, unless that is a literal.
  std::string text = {};
};

/// `info` points into the other members, so it stays in one place.
struct spinney_model {
  explicit spinney_model(spinney::Model own, const std::vector<spinney::Warning>& warnings = {});
  spinney_model(const spinney_model&) = delete;
  spinney_model& operator=(const spinney_model&) = delete;

  /// Returns a copy that lasts as long as this does.
  const char* keep(std::string text) { return texts.emplace_back(std::move(text)).c_str(); }

  spinney::Model model;
  spinney_info info{};
  std::vector<spinney_feature> features;
  std::deque<std::string> texts;
  std::deque<std::vector<const char*>> lists;
};

// NOLINTEND(readability-identifier-naming)

namespace spinney::detail::c_interface {

struct BadArgument : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

template <class... Parts>
[[noreturn, gnu::cold]] void refuse(const Parts&... parts) {
  throw BadArgument(concat(parts...));
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse("the argument ", name, " is a null pointer");
  return pointer;
}

template <class T>
std::span<T> array_of(T* first, std::size_t count, const char* name) {
  return {count == 0 ? first : required(first, name), count};
}

inline std::vector<std::string> texts_of(const char* const* first, std::size_t count,
                                         const char* name) {
  std::vector<std::string> texts;
  for (const char* text : array_of(first, count, name)) texts.emplace_back(required(text, name));
  return texts;
}

/// Checks the caller's sizes and sparse indices, which the library trusts in an Eigen matrix.
MatrixView view_of(const spinney_matrix& matrix);

/// `rows` x any number of columns, from numbers that go row by row.
Numbers by_row(const spinney_numbers& numbers, std::size_t rows, const char* name);

/// Turns the exception that is being handled into an error, and returns its code.
int report_failure(spinney_error** error) noexcept;

template <class Work>
int guarded(spinney_error** error, const Work& work) noexcept {
  if (error != nullptr) *error = nullptr;
  try {
    work();
    return 0;
  } catch (...) {
    return report_failure(error);
  }
}

/// `make` returns a new handle.
template <class Handle, class Make>
int create(Handle** out, spinney_error** error, const Make& make) noexcept {
  return guarded(error, [&] {
    *required(out, "out") = nullptr;
    *out = make();
  });
}

}  // namespace spinney::detail::c_interface
