#include <exception>

#include "binding.hpp"

namespace {

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const spinney::Error& error) {
    PyErr_SetObject(error.code() == spinney::ErrorCode::io ? PyExc_OSError : PyExc_ValueError,
                    binding::text_of(error.what()).ptr());
  }
}

}  // namespace

NB_MODULE(_core, module) {
  // A traceback that the interpreter still holds at exit keeps our objects alive, harmlessly.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(raise_in_python);
  module.attr("version") = SPINNEY_VERSION;
  binding::bind_tables(module);
  binding::bind_model(module);
  binding::bind_options(module);
  binding::bind_functions(module);
  binding::bind_training(module);
}
