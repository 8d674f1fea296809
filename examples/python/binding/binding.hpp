#pragma once

// What the parts of the module share. src/spinney/_core.pyi describes the result.

#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <spinney/base/warning.hpp>
#include <spinney/model.hpp>
#include <spinney/table/named_column.hpp>
#include <string_view>

namespace binding {

namespace nb = nanobind;

/// Lets Python's other threads run during the call.
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// A message may quote bytes that are no UTF-8, or cut a character short.
inline nb::str text_of(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

inline nb::list texts_of(const std::vector<std::string>& all) {
  nb::list texts;
  for (const std::string& bytes : all) texts.append(text_of(bytes));
  return texts;
}

inline nb::list messages_of(const std::vector<spinney::Warning>& warnings) {
  nb::list messages;
  for (const spinney::Warning& warning : warnings) messages.append(text_of(warning.message));
  return messages;
}

/// From the capsule of an Arrow stream of text, floats, doubles or 32- or 64-bit integers. A stream
/// of another type gives none.
std::optional<spinney::NamedColumn> arrow_column(const std::string& name,
                                                 const nb::capsule& capsule);

void bind_tables(nb::module_& module);
void bind_model(nb::module_& module);
void bind_inside(nb::class_<spinney::Model>& model);
void bind_functions(nb::module_& module);
void bind_options(nb::module_& module);
void bind_training(nb::module_& module);

}  // namespace binding
