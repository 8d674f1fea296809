// The C interface: errors, models, prediction and requests.

#include <Eigen/SparseCore>
#include <algorithm>
#include <cstring>
#include <limits>

#include "spinney/any_model.hpp"
#include "spinney/c/handles.hpp"
#include "spinney/explain/shap.hpp"

struct spinney_request {  // NOLINT(readability-identifier-naming)
  spinney::Model model;
  spinney::NamedRow row;
};

namespace spinney::detail::c_interface {
namespace {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// This stands in when there is no memory for an error of its own.
const spinney_error no_memory{SPINNEY_ERROR_MEMORY, "there is not enough memory"};

Eigen::Index index_of(std::size_t size) { return static_cast<Eigen::Index>(size); }

bool is_product(std::size_t count, std::size_t rows, std::size_t columns) {
  std::size_t product = 0;
  return !__builtin_mul_overflow(rows, columns, &product) && product == count;
}

void check_sparse(const spinney_matrix& matrix) {
  constexpr std::size_t most = std::numeric_limits<std::int32_t>::max();
  if (matrix.row_count >= most || matrix.column_count > most)
    refuse("a sparse matrix must have fewer than 2^31 rows and columns");
  const auto starts = array_of(matrix.row_starts, matrix.row_count + 1, "row_starts");
  const auto columns = array_of(matrix.columns, matrix.value_count, "columns");
  if (starts[0] != 0 || !std::ranges::is_sorted(starts) ||
      std::cmp_not_equal(starts.back(), columns.size()))
    refuse("row_starts must rise from 0 to the value_count of ", columns.size());
  for (std::size_t row = 0; row < matrix.row_count; ++row) {
    std::int32_t last = -1;
    for (auto at = to_size(starts[row]); at < to_size(starts[row + 1]); last = columns[at++]) {
      if (columns[at] > last && to_size(columns[at]) < matrix.column_count) continue;
      refuse("row ", row, ": the columns must rise and be below ", matrix.column_count,
             ", but one is ", columns[at]);
    }
  }
}

template <class Real>
MatrixView view_as(const spinney_matrix& matrix) {
  const Real* const values =
      array_of(static_cast<const Real*>(matrix.values), matrix.value_count, "values").data();
  const Eigen::Index rows = index_of(matrix.row_count);
  const Eigen::Index columns = index_of(matrix.column_count);
  if (matrix.layout == SPINNEY_SPARSE_ROWS) {
    check_sparse(matrix);
    return Eigen::Map<const Eigen::SparseMatrix<Real, Eigen::RowMajor, std::int32_t>>(
        rows, columns, index_of(matrix.value_count), matrix.row_starts, matrix.columns, values);
  }
  if (matrix.layout != SPINNEY_ROW_MAJOR && matrix.layout != SPINNEY_COLUMN_MAJOR)
    refuse("the matrix has the unknown layout ", matrix.layout);
  if (rows < 0 || columns < 0 ||
      !is_product(matrix.value_count, matrix.row_count, matrix.column_count)) {
    refuse("the matrix is ", matrix.row_count, " x ", matrix.column_count, ", but has ",
           matrix.value_count, " values");
  }
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Eigen::MatrixX<Real>, 0, Stride>(
      values, rows, columns,
      matrix.layout == SPINNEY_ROW_MAJOR ? Stride(1, columns) : Stride(rows, 1));
}

const Model& model_of(const spinney_model* handle) { return required(handle, "model")->model; }

Eigen::Map<RowMajorMatrix> room_for(std::size_t rows, std::size_t columns, double* out,
                                    std::size_t count) {
  if (!is_product(count, rows, columns))
    refuse("the result is ", rows, " x ", columns, ", but out_count is ", count);
  return {array_of(out, count, "out").data(), index_of(rows), index_of(columns)};
}

/// For one row it does not allocate.
PredictOptions options_of(const spinney_predict_options& given, std::size_t rows) {
  PredictOptions options{.raw = given.raw != 0};
  if (given.rounds != 0) options.rounds = given.rounds;
  const auto offsets = array_of(given.offsets.values, given.offsets.count, "offsets");
  if (offsets.size() == 1) {
    options.offsets = offsets[0];
  } else if (!offsets.empty()) {
    options.offsets =
        rows == 1 ? Offsets(offsets) : Offsets(by_row(given.offsets, rows, "offsets"));
  }
  return options;
}

template <class Row>
void predict_one(const Model& model, const Row& row, const spinney_predict_options* options,
                 double* out, std::size_t out_count) {
  if (out_count != model.forest().outputs())
    refuse("the model has ", model.outputs(), " outputs, but out_count is ", out_count);
  const std::span room(required(out, "out"), out_count);
  if (options == nullptr) return model.predict_row(row, room);
  model.predict_row(row, room, options_of(*options, 1));
}

int code_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_option:
      return SPINNEY_ERROR_OPTION;
    case ErrorCode::invalid_data:
      return SPINNEY_ERROR_DATA;
    case ErrorCode::invalid_model:
      return SPINNEY_ERROR_MODEL;
    case ErrorCode::not_finite:
      return SPINNEY_ERROR_NOT_FINITE;
    case ErrorCode::io:
      return SPINNEY_ERROR_IO;
    default:
      return SPINNEY_ERROR_OTHER;
  }
}

int report(int code, const char* message, spinney_error** error) noexcept {
  if (error == nullptr) return code;
  try {
    *error = new spinney_error{code, nullptr, message};
    (*error)->message = (*error)->text.c_str();
  } catch (const std::bad_alloc&) {
    *error = const_cast<spinney_error*>(&no_memory);
  }
  return (*error)->code;
}

}  // namespace

MatrixView view_of(const spinney_matrix& matrix) {
  if (matrix.type == SPINNEY_DOUBLE) return view_as<double>(matrix);
  if (matrix.type == SPINNEY_FLOAT) return view_as<float>(matrix);
  refuse("the matrix has the unknown type ", matrix.type);
}

Numbers by_row(const spinney_numbers& numbers, std::size_t rows, const char* name) {
  const auto values = array_of(numbers.values, numbers.count, name);
  if (values.empty()) return {};
  if (rows == 0 || values.size() % rows != 0)
    refuse("there are ", rows, " rows but ", values.size(), " ", name);
  return RowMajorMatrix::Map(values.data(), index_of(rows), index_of(values.size() / rows));
}

int report_failure(spinney_error** error) noexcept {
  try {
    throw;
  } catch (const BadArgument& failure) {
    return report(SPINNEY_ERROR_ARGUMENT, failure.what(), error);
  } catch (const Error& failure) {
    return report(code_of(failure.code()), failure.what(), error);
  } catch (const std::bad_alloc&) {
    return report(no_memory.code, no_memory.message, error);
  } catch (const std::exception& failure) {
    return report(SPINNEY_ERROR_OTHER, failure.what(), error);
  } catch (...) {
    return report(SPINNEY_ERROR_OTHER, "the callback threw an exception", error);
  }
}

}  // namespace spinney::detail::c_interface

using namespace spinney::detail::c_interface;

spinney_model::spinney_model(spinney::Model own, const std::vector<spinney::Warning>& warnings)
    : model(std::move(own)) {
  const auto list_of = [this](const std::vector<std::string>& given) -> const char* const* {
    if (given.empty()) return nullptr;
    std::vector<const char*>& list = lists.emplace_back();
    for (const std::string& text : given) list.push_back(keep(text));
    return list.data();
  };
  for (const spinney::Feature& feature : model.schema().features) {
    const int kind = feature.categorical                           ? SPINNEY_CATEGORY
                     : feature.notation == spinney::Notation::date ? SPINNEY_DATE
                     : feature.notation == spinney::Notation::time ? SPINNEY_TIME
                                                                   : SPINNEY_NUMBER;
    features.push_back(
        {feature.name.c_str(), kind, list_of(feature.categories), feature.categories.size()});
  }
  std::vector<std::string> messages;
  for (const auto& some : {model.warnings(), warnings}) {
    for (const spinney::Warning& warning : some) messages.push_back(warning.message);
  }
  const spinney::Origin origin = model.origin();
  info = {.features = features.data(),
          .feature_count = features.size(),
          .output_count = model.forest().outputs(),
          .class_count = model.forest().classes(),
          .class_labels = model.classes() > 0 ? list_of(model.schema().class_labels) : nullptr,
          .output_names = list_of(model.output_names()),
          .loss = keep(origin.own_loss.empty() ? origin.objective : origin.own_loss),
          .rounds = model.rounds(),
          .needs_offsets = origin.has_offsets ? 1 : 0,
          .warnings = list_of(messages),
          .warning_count = messages.size(),
          .metric = "",
          .metric_value = spinney::math::nan,
          .was_cancelled = 0};
}

const char* spinney_version() { return SPINNEY_VERSION; }

int spinney_error_code(const spinney_error* error) { return error == nullptr ? 0 : error->code; }

const char* spinney_error_message(const spinney_error* error) {
  return error == nullptr ? "" : error->message;
}

void spinney_error_free(spinney_error* error) {
  if (error != &no_memory) delete error;
}

int spinney_model_load(const char* path, spinney_model** out, spinney_error** error) {
  return create(out, error, [&] {
    return new spinney_model(
        spinney::load_any_model(std::filesystem::path(required(path, "path"))));
  });
}

int spinney_model_load_memory(const void* bytes, size_t size, spinney_model** out,
                              spinney_error** error) {
  return create(out, error, [&] {
    return new spinney_model(
        spinney::load_any_model(array_of(static_cast<const std::byte*>(bytes), size, "bytes")));
  });
}

void spinney_model_free(spinney_model* model) { delete model; }

int spinney_model_save(const spinney_model* model, const char* path, spinney_error** error) {
  return guarded(error, [&] { model_of(model).save(required(path, "path")); });
}

int spinney_model_save_memory(const spinney_model* model, void* buffer, size_t capacity,
                              size_t* size, spinney_error** error) {
  return guarded(error, [&] {
    const std::vector<std::byte> bytes = model_of(model).to_bytes();
    *required(size, "size") = bytes.size();
    if (buffer == nullptr && capacity == 0) return;
    if (capacity < bytes.size())
      refuse("the model has ", bytes.size(), " bytes, but the capacity is ", capacity);
    std::memcpy(required(buffer, "buffer"), bytes.data(), bytes.size());
  });
}

int spinney_model_with_category_columns(const spinney_model* model, const char* const* names,
                                        size_t name_count, spinney_model** out,
                                        spinney_error** error) {
  return create(out, error, [&] {
    return new spinney_model(model_of(model).with_category_labels(
        {.category_columns = texts_of(names, name_count, "names"), .codes = name_count == 0}));
  });
}

int spinney_model_info(const spinney_model* model, const spinney_info** out,
                       spinney_error** error) {
  return create(out, error, [&] { return &required(model, "model")->info; });
}

int spinney_model_predict(const spinney_model* model, const double* rows, size_t row_count,
                          size_t column_count, double* out, spinney_error** error) {
  const spinney_matrix matrix{rows,           row_count * column_count, row_count, column_count,
                              SPINNEY_DOUBLE, SPINNEY_ROW_MAJOR,        nullptr,   nullptr};
  const size_t outputs = model == nullptr ? 0 : model->info.output_count;
  return spinney_model_predict_matrix(model, &matrix, nullptr, out, row_count * outputs, error);
}

int spinney_model_predict_matrix(const spinney_model* model, const spinney_matrix* rows,
                                 const spinney_predict_options* options, double* out,
                                 size_t out_count, spinney_error** error) {
  return guarded(error, [&] {
    const spinney::Model& own = model_of(model);
    const spinney::MatrixView X = view_of(*required(rows, "rows"));
    const spinney_predict_options given = options == nullptr ? spinney_predict_options{} : *options;
    own.predict_into(X, room_for(X.rows(), own.forest().outputs(), out, out_count),
                     options_of(given, X.rows()), {.threads = given.threads});
  });
}

int spinney_model_predict_row(const spinney_model* model, const double* row, size_t column_count,
                              const spinney_predict_options* options, double* out, size_t out_count,
                              spinney_error** error) {
  return guarded(error, [&] {
    predict_one(model_of(model), array_of(row, column_count, "row"), options, out, out_count);
  });
}

int spinney_model_predict_float_row(const spinney_model* model, const float* row,
                                    size_t column_count, const spinney_predict_options* options,
                                    double* out, size_t out_count, spinney_error** error) {
  return guarded(error, [&] {
    predict_one(model_of(model), array_of(row, column_count, "row"), options, out, out_count);
  });
}

int spinney_model_predict_sparse_row(const spinney_model* model, const int32_t* columns,
                                     const double* values, size_t value_count,
                                     const spinney_predict_options* options, double* out,
                                     size_t out_count, spinney_error** error) {
  return guarded(error, [&] {
    const spinney::SparseRow<double> row{array_of(columns, value_count, "columns"),
                                         array_of(values, value_count, "values")};
    predict_one(model_of(model), row, options, out, out_count);
  });
}

int spinney_model_class_of(const spinney_model* model, const double* predictions, size_t count,
                           size_t* out, spinney_error** error) {
  return guarded(error, [&] {
    const spinney::Forest& forest = model_of(model).forest();
    if (forest.classes() == 0) refuse("the model is no classifier");
    if (count != forest.outputs())
      refuse("the model has ", forest.outputs(), " outputs, but count is ", count);
    *required(out, "out") = spinney::detail::to_size(spinney::likeliest_class(
        array_of(predictions, count, "predictions"), forest.class_threshold));
  });
}

int spinney_model_shap_values(const spinney_model* model, const spinney_matrix* rows, int threads,
                              double* out, size_t out_count, spinney_error** error) {
  return guarded(error, [&] {
    const spinney::Model& own = model_of(model);
    const spinney::MatrixView X = view_of(*required(rows, "rows"));
    const std::size_t width = own.forest().outputs() * (own.schema().features.size() + 1);
    Eigen::Map<RowMajorMatrix> room = room_for(X.rows(), width, out, out_count);
    room = spinney::shap_values(own, X, {.threads = threads});
  });
}

int spinney_request_create(const spinney_model* model, int strict, spinney_request** out,
                           spinney_error** error) {
  return create(out, error, [&] {
    spinney::NamedRowOptions options;
    if (strict != 0) options = {spinney::OnUnknown::refuse, spinney::OnUnknown::refuse};
    const spinney::Model& own = model_of(model);
    return new spinney_request{own, spinney::NamedRow(own.inputs(), options)};
  });
}

void spinney_request_free(spinney_request* request) { delete request; }

int spinney_request_clear(spinney_request* request, spinney_error** error) {
  return guarded(error, [&] { required(request, "request")->row.clear(); });
}

int spinney_request_set_number(spinney_request* request, const char* name, double value,
                               spinney_error** error) {
  return guarded(error,
                 [&] { required(request, "request")->row.set(required(name, "name"), value); });
}

int spinney_request_set_text(spinney_request* request, const char* name, const char* text,
                             spinney_error** error) {
  return guarded(error, [&] {
    required(request, "request")->row.set(required(name, "name"), required(text, "text"));
  });
}

int spinney_request_predict(const spinney_request* request, const spinney_predict_options* options,
                            double* out, size_t out_count, spinney_error** error) {
  return guarded(error, [&] {
    const spinney_request& own = *required(request, "request");
    predict_one(own.model, own.row.values(), options, out, out_count);
  });
}

int spinney_request_count_unknown(const spinney_request* request, size_t* names, size_t* categories,
                                  spinney_error** error) {
  return guarded(error, [&] {
    const spinney::NamedRow& row = required(request, "request")->row;
    *required(names, "names") = row.unknown_names();
    *required(categories, "categories") = row.unknown_categories();
  });
}
