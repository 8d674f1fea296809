#pragma once

#include <istream>
#include <ostream>
#include <string>
#include <utility>

#include "spinney/io/imported.hpp"
#include "spinney/io/lightgbm/caveats.hpp"
#include "spinney/io/lightgbm/read.hpp"
#include "spinney/io/lightgbm/write.hpp"
#include "spinney/io/replace_file.hpp"
#include "spinney/io/source.hpp"
#include "spinney/model.hpp"
#include "spinney/model/check.hpp"
#include "spinney/serve/batch_predictor.hpp"
#include "spinney/serve/inputs_of.hpp"

namespace spinney {
namespace detail {

inline std::size_t checked_rounds(const Model& model, std::optional<int> rounds) {
  if (!rounds) return to_size(model.rounds());
  const std::size_t most = engine_of(model).predictor->forest().rounds();
  if (*rounds >= 0 && to_size(*rounds) <= most) return to_size(*rounds);
  fail(ErrorCode::invalid_option, "option rounds must be from 0 to the model's ", most, ", not ",
       *rounds);
}

inline Request request_of(const Model& model, const PredictOptions& options, std::size_t rows) {
  Request request{checked_rounds(model, options.rounds), options.raw};
  if (!options.offsets.empty()) {
    options.offsets.check(rows, model.forest().outputs());
    request.offsets = &options.offsets;
    request.rows = rows;
  } else if (engine_of(model).predictor->needs_offsets() && !options.raw && rows > 0) {
    fail(ErrorCode::invalid_option,
         "the model was trained with offsets; give the rows' `offsets`, or 0 if they have none");
  }
  return request;
}

/// `row` is for the engines. If it `is_wide`, it is indexed by the table's columns instead.
template <class Values>
void score_row(const Model& model, const Values& row, bool is_wide, std::span<double> out,
               const PredictOptions& options) {
  if (out.size() != model.forest().outputs()) {
    fail(ErrorCode::invalid_data, "the model has ", model.outputs(),
         " outputs, but there is room for ", out.size());
  }
  const Request request = request_of(model, options, 1);
  const auto& [predictor, isa] = engine_of(model);
  if (is_wide) {
    predictor->sum_wide_row([&row](std::size_t j) { return row[j]; }, request.rounds, out);
  } else {
    predictor->sum_row(row, request.rounds, isa, out);
  }
  predictor->finish_row(request, 0, out);
}

template <class Real>
void score_dense_row(const Model& model, std::span<const Real> row, std::span<double> out,
                     const PredictOptions& options) {
  const bool wide = is_wide(model.schema(), row.size());
  if (!wide) check_columns(model.schema(), row.size());
  score_row(model, row.data(), wide, out, options);
}

template <class Real>
void score_sparse_row(const Model& model, const SparseRow<Real>& row, std::span<double> out,
                      const PredictOptions& options) {
  check_row(row, static_cast<int>(model.schema().columns()));
  const FilledRow<Real> filled{row, static_cast<Real>(model.forest().absent_value())};
  score_row(model, filled, is_wide(model.schema(), model.schema().columns()), out, options);
}

/// Checks the batch's shape, and settles where it runs.
inline Execution plan_batch(const Model& model, const MatrixView& X, Execution execution) {
  if (!is_wide(model.schema(), X.columns())) check_columns(model.schema(), X.columns());
  constexpr std::size_t least_walks_for_threads = 400'000;
  if (execution.threads == 0 && X.rows() * model.trees().size() < least_walks_for_threads)
    execution.threads = 1;
  if (execution.isa == Isa::best) execution.isa = engine_of(model).isa;
  return execution;
}

template <class OnUse>
void write_predictions(const Model& model, const MatrixView& X, const PredictOptions& options,
                       const Execution& execution, Destination out) {
  Workers workers(plan_batch(model, X, execution));
  const auto keep = [&](const BlockScores& scores) {
    for (std::size_t k = 0; k < model.forest().outputs(); ++k) {
      for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
        out.data[row * out.row_stride + k * out.output_stride] = scores(row, k);
      }
    }
  };
  BatchPredictor<OnUse>(*engine_of(model).predictor, X, workers)
      .predict(request_of(model, options, X.rows()), keep);
}

template <class OnUse>
void write_classes(const Model& model, const MatrixView& X, const PredictOptions& options,
                   const Execution& execution, int* classes) {
  if (model.classes() == 0) fail(ErrorCode::invalid_option, "predict_class needs a classifier");
  Workers workers(plan_batch(model, X, execution));
  const auto keep = [&](const BlockScores& scores) {
    std::vector<double> p(model.forest().outputs());
    for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
      for (std::size_t k = 0; k < p.size(); ++k) p[k] = scores(row, k);
      classes[row] = likeliest_class(p, model.forest().class_threshold);
    }
  };
  const PredictOptions linked{options.rounds, false, options.offsets};
  BatchPredictor<OnUse>(*engine_of(model).predictor, X, workers)
      .predict(request_of(model, linked, X.rows()), keep);
}

template <class OnUse>
void write_leaves(const Model& model, const MatrixView& X, std::size_t trees,
                  const Execution& execution, int* leaves) {
  Workers workers(plan_batch(model, X, execution));
  BatchPredictor<OnUse>(*engine_of(model).predictor, X, workers).find_leaves(trees, leaves);
}

#ifdef SPINNEY_OUT_OF_LINE
template void write_predictions(const Model&, const MatrixView&, const PredictOptions&,
                                const Execution&, Destination);
template void write_classes(const Model&, const MatrixView&, const PredictOptions&,
                            const Execution&, int*);
template void write_leaves(const Model&, const MatrixView&, std::size_t, const Execution&, int*);
#endif

SPINNEY_CALLS_COLD SPINNEY_INLINE Model stopped_at(const Model& model, std::size_t rounds) {
  Model stopped = model;
  if (rounds >= to_size(model.rounds())) return stopped;
  Forest first = model.forest();
  keep_first_rounds(first, rounds);
  simplify_places(first);
  stopped.forest_ = std::make_shared<const Forest>(std::move(first));
  stopped.rounds_ = static_cast<int>(rounds);
  return stopped;
}

inline void write_to(std::ostream& out, std::string_view bytes) {
  if (!out.write(bytes.data(), std::ssize(bytes)).flush())
    fail(ErrorCode::io, "writing the model to the stream failed");
}

inline std::vector<std::byte> bytes_of(std::string_view text) {
  const auto* first = reinterpret_cast<const std::byte*>(text.data());
  return {first, first + text.size()};
}

inline std::string written(const Forest& forest, Format format) {
  return format == Format::lightgbm ? lightgbm::write(forest) : native::write(forest);
}

}  // namespace detail

SPINNEY_CALLS_COLD SPINNEY_INLINE void save_file(const std::filesystem::path& path,
                                                 std::string_view bytes) {
  detail::replace_file(path, bytes);
}

SPINNEY_CALLS_COLD SPINNEY_INLINE void check_can_save(const std::filesystem::path& path) {
  detail::check_writable(path);
}

SPINNEY_CALLS_COLD SPINNEY_INLINE Model::Model(Forest forest) {
  detail::check_forest(forest);
  detail::simplify_places(forest);
  forest_ = std::make_shared<const Forest>(std::move(forest));
  rounds_ = static_cast<int>(forest_->rounds());
  engine_ = {std::make_shared<const detail::Predictor>(forest_), best_isa()};
}

SPINNEY_CALLS_COLD SPINNEY_INLINE Model Model::load(const std::filesystem::path& path) {
  return detail::with_model_file(path, from_bytes);
}

SPINNEY_CALLS_COLD SPINNEY_INLINE Model Model::load(std::istream& in) {
  const std::string bytes = detail::take_model_bytes(in);
  return from_bytes(std::as_bytes(std::span(bytes)));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE Model Model::from_bytes(std::span<const std::byte> bytes) {
  const std::string_view text = detail::as_text(bytes);
  const Library maker = detail::maker_of(text);
  if (maker == Library::spinney) return Model(detail::native::read(text));
  if (maker != Library::lightgbm) {
    detail::fail(ErrorCode::invalid_model, "this looks like a model of ", name(maker),
                 "; use load_any_model from <spinney/any_model.hpp>");
  }
  detail::check_imported_size(text.size());
  return Model(detail::lightgbm::read(text));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE void Model::save(const std::filesystem::path& path) const {
  detail::replace_file(path, detail::native::write(forest()));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE void Model::save(const std::filesystem::path& path,
                                                   Format format) const {
  detail::replace_file(path, detail::written(forest(), format));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE void Model::save(std::ostream& out) const {
  detail::write_to(out, detail::native::write(forest()));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE void Model::save(std::ostream& out, Format format) const {
  detail::write_to(out, detail::written(forest(), format));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE std::vector<std::byte> Model::to_bytes() const {
  return detail::bytes_of(detail::native::write(forest()));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE std::vector<std::byte> Model::to_bytes(Format format) const {
  return detail::bytes_of(detail::written(forest(), format));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE std::vector<std::string> Model::output_names() const {
  if (forest().interval) return {"prediction", "lower", "upper"};
  const NamedLoss loss = origin().loss();
  std::vector<std::string> names;
  if (link() != Link::sorted || loss.kind != LossKind::quantile) return names;
  for (const double level : loss.numbers()) names.push_back(detail::concat("quantile_", level));
  if (names.size() != forest().outputs()) names.clear();
  return names;
}

SPINNEY_INLINE Model Model::first_rounds(int count) const {
  Forest first = engine_.predictor->forest();
  detail::keep_first_rounds(first, detail::checked_rounds(*this, count));
  // Whoever asks for more than the rounds at which the model stopped needs no warning of that.
  if (count > rounds_) first.attributes.erase("best_iteration");
  Model model(std::move(first));
  model.engine_.isa = engine_.isa;
  return model;
}

SPINNEY_INLINE Model Model::with_category_labels(const CategoryLabelOptions& options) const {
  if (!options.codes && options.category_columns.empty()) return *this;
  Forest settled = engine_.predictor->forest();
  detail::settle_labels(settled, options.category_columns, options.codes);
  Model model(std::move(settled));
  model.engine_.isa = engine_.isa;
  return detail::stopped_at(model, detail::to_size(rounds_));
}

SPINNEY_CALLS_COLD SPINNEY_INLINE Origin Model::origin() const { return origin_of(forest()); }

SPINNEY_CALLS_COLD SPINNEY_INLINE ModelInputs Model::inputs() const {
  return detail::inputs_of(forest_, warnings());
}

SPINNEY_INLINE std::vector<Warning> Model::warnings() const {
  std::vector<Warning> found = detail::import_warnings(forest());
  if (detail::has_offsets(forest()) && !detail::needs_offsets(forest())) {
    detail::warn(found, WarningCode::unused_input,
                 "the model was trained with offsets, which its predictions lack unless `offsets` "
                 "are given");
  }
  return found;
}

SPINNEY_INLINE std::vector<Warning> Model::conversion_warnings(Format format) const {
  return format == Format::lightgbm ? detail::lightgbm::caveats(forest()) : std::vector<Warning>{};
}

SPINNEY_INLINE Model Model::with_isa(Isa isa) const {
  Model held = *this;
  held.engine_.isa = detail::Workers({.threads = 1, .isa = isa}).isa();
  return held;
}

SPINNEY_INLINE void Model::predict_row(std::span<const double> row, std::span<double> out,
                                       const PredictOptions& options) const {
  detail::score_dense_row(*this, row, out, options);
}

SPINNEY_INLINE void Model::predict_row(std::span<const float> row, std::span<double> out,
                                       const PredictOptions& options) const {
  detail::score_dense_row(*this, row, out, options);
}

SPINNEY_INLINE void Model::predict_sparse(const SparseRow<double>& row, std::span<double> out,
                                          const PredictOptions& options) const {
  detail::score_sparse_row(*this, row, out, options);
}

SPINNEY_INLINE void Model::predict_sparse(const SparseRow<float>& row, std::span<double> out,
                                          const PredictOptions& options) const {
  detail::score_sparse_row(*this, row, out, options);
}

SPINNEY_INLINE std::size_t Model::trees_in(const PredictOptions& options) const {
  const std::size_t rounds = detail::checked_rounds(*this, options.rounds);
  return engine_.predictor->forest().arrangement().trees_before(rounds);
}

SPINNEY_INLINE void Model::link_in_place(double* scores, std::size_t rows,
                                         std::size_t columns) const {
  if (columns != forest().outputs()) {
    detail::fail(ErrorCode::invalid_data, "the model has ", outputs(),
                 " outputs, but the scores have ", columns);
  }
  std::vector<double> row(columns);
  for (double* first = scores; first != scores + rows; ++first) {
    for (std::size_t k = 0; k < columns; ++k) row[k] = first[k * rows];
    detail::finish_scores(forest(), detail::to_size(rounds_), row);
    for (std::size_t k = 0; k < columns; ++k) first[k * rows] = row[k];
  }
}

}  // namespace spinney
