#pragma once

// All that a server needs: load a model and predict. Nothing here knows about training.

#include <Eigen/Core>
#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/linkage.hpp"
#include "spinney/base/parallel/execution.hpp"
#include "spinney/base/warning.hpp"
#include "spinney/model/origin.hpp"
#include "spinney/serve/offsets.hpp"
#include "spinney/table/matrix_view.hpp"
#include "spinney/table/named_row.hpp"
#include "spinney/table/row_views.hpp"

namespace spinney {

struct PredictOptions {
  /// Use only the first rounds. With 0, the start scores come out. A model that stops at XGBoost's
  /// `best_iteration` can also be asked for the later rounds of its file.
  std::optional<int> rounds = {};
  /// Scores from before the link.
  bool raw = false;
  /// A model that was trained with offsets needs them, or 0 for none, for all but raw scores.
  Offsets offsets = {};
};

enum class Format { spinney, lightgbm };

/// What the user knows of an imported model's categories, where its file does not say.
struct CategoryLabelOptions {
  /// The features that were categories in the data frame that LightGBM trained on, ordered or not.
  /// They come in any order, by name, or by number if the features have no names.
  std::vector<std::string> category_columns = {};
  /// The input holds codes in the place of all labels, so the schema is to have none.
  bool codes = false;
};

class Model;

/// Writes beside `path` and then renames, so that a failure or a crash leaves the old file whole.
/// `Model::save` does the same.
void save_file(const std::filesystem::path& path, std::string_view bytes);
/// Throws unless `save_file` could write there now, so that no long work is lost. It leaves
/// nothing.
void check_can_save(const std::filesystem::path& path);

namespace detail {

class Predictor;

struct Engine {
  std::shared_ptr<const Predictor> predictor;
  Isa isa;
};

/// Room for rows x outputs.
struct Destination {
  double* data;
  std::size_t row_stride;
  std::size_t output_stride;
};

inline const Engine& engine_of(const Model& model);
/// `first_rounds`, but the later rounds can still be asked for.
Model stopped_at(const Model& model, std::size_t rounds);

// These are templates, so that a file that predicts no batch does not instantiate its engines.

template <class OnUse = void>
void write_predictions(const Model& model, const MatrixView& X, const PredictOptions& options,
                       const Execution& execution, Destination out);
template <class OnUse = void>
void write_classes(const Model& model, const MatrixView& X, const PredictOptions& options,
                   const Execution& execution, int* classes);
template <class OnUse = void>
void write_leaves(const Model& model, const MatrixView& X, std::size_t trees,
                  const Execution& execution, int* leaves);

}  // namespace detail

/// A trained model. It is immutable and cheap to copy, and any number of threads may use it.
/// A matrix `X` is rows x features: float or double, in either order, dense or sparse.
/// With `Schema::sparse_indices`, it may also have all the table's columns, as a `SparseRow` does.
class Model {
 public:
  /// Throws unless the forest is well formed.
  explicit Model(Forest forest);

  /// A spinney model or a LightGBM text model. For other formats, see <spinney/any_model.hpp>.
  static Model load(const std::filesystem::path& path);
  /// Leaves the stream just after a spinney model, but reads a LightGBM one to the stream's end.
  static Model load(std::istream& in);
  static Model from_bytes(std::span<const std::byte> bytes);

  /// If this fails, a file that was there stays whole.
  void save(const std::filesystem::path& path) const;
  void save(std::ostream& out) const;
  [[nodiscard]] std::vector<std::byte> to_bytes() const;

  // These are apart, so that a program that names no format compiles only spinney's writer.
  void save(const std::filesystem::path& path, Format format) const;
  void save(std::ostream& out, Format format) const;
  [[nodiscard]] std::vector<std::byte> to_bytes(Format format) const;

  [[nodiscard]] const Forest& forest() const { return *forest_; }
  [[nodiscard]] const Schema& schema() const { return forest().schema; }
  [[nodiscard]] std::span<const Tree> trees() const { return forest().trees; }
  [[nodiscard]] Link link() const { return forest().link; }
  [[nodiscard]] Origin origin() const;
  [[nodiscard]] int features() const { return static_cast<int>(schema().features.size()); }
  [[nodiscard]] int outputs() const { return static_cast<int>(forest().outputs()); }
  /// 0 unless it is a classifier. Two classes may have one output.
  [[nodiscard]] int classes() const { return static_cast<int>(forest().classes()); }
  [[nodiscard]] int rounds() const { return rounds_; }

  /// What a `NamedRow` or `Columns::read` needs to take input by name.
  [[nodiscard]] ModelInputs inputs() const;

  /// "prediction", "lower" and "upper" for an interval, and "quantile_0.1" and so on for several
  /// quantiles. Empty for other models.
  [[nodiscard]] std::vector<std::string> output_names() const;

  /// The model as it stood after `count` rounds. An interval's level holds only for all of them.
  [[nodiscard]] Model first_rounds(int count) const;

  /// The same trees, with the schema's category labels settled. A matrix holds codes in any case.
  [[nodiscard]] Model with_category_labels(const CategoryLabelOptions& options) const;

  /// Where an imported model may not predict as its own library does, or an old one lacks offsets.
  [[nodiscard]] std::vector<Warning> warnings() const;
  /// Where the owner of `format` would not predict from the saved model as spinney does.
  [[nodiscard]] std::vector<Warning> conversion_warnings(Format format) const;

  /// The same model, with the kernels that `Isa::best` stands for held to `isa`.
  [[nodiscard]] Model with_isa(Isa isa) const;

  /// `predict` for one row, with no lock, allocation or thread. `out` has one place per output.
  void predict_row(std::span<const double> row, std::span<double> out,
                   const PredictOptions& options = {}) const;
  void predict_row(std::span<const float> row, std::span<double> out,
                   const PredictOptions& options = {}) const;
  template <class Real>
  void predict_row(const SparseRow<Real>& row, std::span<double> out,
                   const PredictOptions& options = {}) const {
    predict_sparse(row, out, options);
  }

  /// Rows x outputs, after the link: probabilities, for a classifier.
  template <class Derived>
  [[nodiscard]] Eigen::MatrixXd predict(const Eigen::EigenBase<Derived>& X,
                                        const PredictOptions& options = {},
                                        const Execution& execution = {}) const {
    Eigen::MatrixXd result(X.rows(), outputs());
    predict_into(X, result, options, execution);
    return result;
  }

  /// `predict` into the caller's rows x outputs of doubles: a matrix, a map or a block.
  template <class Out>
  void predict_into(const MatrixView& X, Out&& out, const PredictOptions& options = {},
                    const Execution& execution = {}) const {
    if (detail::to_size(out.rows()) != X.rows() || out.cols() != outputs()) {
      detail::fail(ErrorCode::invalid_data, "the predictions are ", X.rows(), " x ", outputs(),
                   ", but there is room for ", out.rows(), " x ", out.cols());
    }
    const detail::Destination to{out.data(), detail::to_size(out.rowStride()),
                                 detail::to_size(out.colStride())};
    detail::write_predictions(*this, X, options, execution, to);
  }

  /// The class of each row, as an index into the schema's class labels. It is the likeliest, unless
  /// the model has its own `Forest::class_threshold`.
  template <class Derived>
  [[nodiscard]] Eigen::VectorXi predict_class(const Eigen::EigenBase<Derived>& X,
                                              const PredictOptions& options = {},
                                              const Execution& execution = {}) const {
    Eigen::VectorXi result(X.rows());
    detail::write_classes(*this, X, options, execution, result.data());
    return result;
  }

  /// Rows x trees: the leaf that each row reaches, numbered as by the model's own library.
  template <class OnUse = void>
  [[nodiscard]] Eigen::MatrixXi predict_leaves(const MatrixView& X,
                                               const PredictOptions& options = {},
                                               const Execution& execution = {}) const {
    const std::size_t count = trees_in(options);
    Eigen::MatrixXi result(static_cast<Eigen::Index>(X.rows()), static_cast<Eigen::Index>(count));
    detail::write_leaves<OnUse>(*this, X, count, execution, result.data());
    return result;
  }

  /// Predictions from raw scores, rows x outputs, to which any offsets have been added.
  [[nodiscard]] Eigen::MatrixXd apply_link(Eigen::MatrixXd scores) const {
    link_in_place(scores.data(), detail::to_size(scores.rows()), detail::to_size(scores.cols()));
    return scores;
  }

 private:
  friend Model detail::stopped_at(const Model& model, std::size_t rounds);
  friend const detail::Engine& detail::engine_of(const Model& model);

  void predict_sparse(const SparseRow<double>& row, std::span<double> out,
                      const PredictOptions& options) const;
  void predict_sparse(const SparseRow<float>& row, std::span<double> out,
                      const PredictOptions& options) const;
  [[nodiscard]] std::size_t trees_in(const PredictOptions& options) const;
  void link_in_place(double* scores, std::size_t rows, std::size_t columns) const;

  std::shared_ptr<const Forest> forest_;
  int rounds_ = 0;
  detail::Engine engine_;
};

inline const detail::Engine& detail::engine_of(const Model& model) { return model.engine_; }

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/model.ipp"
#endif
