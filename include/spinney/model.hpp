#pragma once

// All that a server needs: load a model and predict. Nothing here knows about training.

#include <Eigen/Core>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "spinney/core/execution.hpp"
#include "spinney/format/lightgbm/read.hpp"
#include "spinney/format/lightgbm/write.hpp"
#include "spinney/format/source.hpp"
#include "spinney/predict/predictor.hpp"
#include "spinney/tree/check.hpp"

namespace spinney {

struct PredictOptions {
  /// Use only the first rounds. With 0, the start scores come out.
  std::optional<int> rounds = {};
  /// Scores from before the link.
  bool raw = false;
};

enum class Format { spinney, lightgbm };

/// A trained model. It is immutable and cheap to copy, and any number of threads may use it.
/// A matrix `X` is rows x features: float or double, in either order, dense or sparse.
class Model {
 public:
  /// Throws unless the forest is well formed.
  explicit Model(Forest forest) {
    detail::check_forest(forest);
    state_ = std::make_shared<const State>(std::move(forest));
  }

  [[nodiscard]] const Forest& forest() const { return state_->forest; }
  [[nodiscard]] const Schema& schema() const { return forest().schema; }
  [[nodiscard]] std::span<const Tree> trees() const { return forest().trees; }
  [[nodiscard]] Link link() const { return forest().link; }
  [[nodiscard]] int features() const { return static_cast<int>(schema().features.size()); }
  [[nodiscard]] int outputs() const { return static_cast<int>(forest().outputs()); }
  [[nodiscard]] int rounds() const { return static_cast<int>(state_->rounds); }

  /// The model as it stood after `count` rounds.
  [[nodiscard]] Model first_rounds(int count) const {
    Forest first = forest();
    first.trees.resize(request({count}).rounds * first.trees_per_round());
    return Model(std::move(first));
  }

  /// The same model, with the kernels that `Isa::best` stands for held to `isa`.
  [[nodiscard]] Model with_isa(Isa isa) const {
    Model held = *this;
    held.isa_ = detail::Workers({.threads = 1, .isa = isa}).isa();
    return held;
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
  template <class Derived, class Out>
  void predict_into(const Eigen::EigenBase<Derived>& X, Out&& out,
                    const PredictOptions& options = {}, const Execution& execution = {}) const {
    if (out.rows() != X.rows() || out.cols() != outputs()) {
      detail::fail(ErrorCode::invalid_data, "the predictions are ", X.rows(), " x ", outputs(),
                   ", but there is room for ", out.rows(), " x ", out.cols());
    }
    double* const data = out.data();
    const auto row_stride = static_cast<std::size_t>(out.rowStride());
    const auto output_stride = static_cast<std::size_t>(out.colStride());
    for_each_block(X, options, execution, [&](const detail::BlockScores& scores) {
      for (std::size_t k = 0; k < forest().outputs(); ++k) {
        for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
          data[row * row_stride + k * output_stride] = scores(row, k);
        }
      }
    });
  }

  /// Predictions from raw scores, rows x outputs. For a model that was trained with offsets, add
  /// the rows' offsets to its raw scores, and then call this.
  [[nodiscard]] Eigen::MatrixXd apply_link(Eigen::MatrixXd scores) const {
    if (scores.cols() != outputs()) {
      detail::fail(ErrorCode::invalid_data, "the model has ", outputs(),
                   " outputs, but the scores have ", scores.cols());
    }
    std::vector<double> row(forest().outputs());
    const auto rows = static_cast<std::size_t>(scores.rows());
    for (double* first = scores.data(); first != scores.data() + rows; ++first) {
      for (std::size_t k = 0; k < row.size(); ++k) {
        row[k] = forest().link_input(first[k * rows], state_->rounds);
      }
      spinney::apply_link(link(), row);
      for (std::size_t k = 0; k < row.size(); ++k) first[k * rows] = row[k];
    }
    return scores;
  }

  /// The likeliest class of each row, as an index into the schema's class labels.
  template <class Derived>
  [[nodiscard]] Eigen::VectorXi predict_class(const Eigen::EigenBase<Derived>& X,
                                              const PredictOptions& options = {},
                                              const Execution& execution = {}) const {
    if (forest().classes() == 0) {
      detail::fail(ErrorCode::invalid_option, "predict_class needs a classifier");
    }
    Eigen::VectorXi classes(X.rows());
    for_each_block(X, {options.rounds}, execution, [&](const detail::BlockScores& scores) {
      std::vector<double> p(forest().outputs());
      for (std::size_t row = scores.rows.begin; row < scores.rows.end; ++row) {
        for (std::size_t k = 0; k < p.size(); ++k) p[k] = scores(row, k);
        classes.data()[row] = likeliest_class(p);
      }
    });
    return classes;
  }

  /// Rows x trees: the leaf that each row reaches, numbered as by the model's own library.
  template <class Derived>
  [[nodiscard]] Eigen::MatrixXi predict_leaves(const Eigen::EigenBase<Derived>& X,
                                               const PredictOptions& options = {},
                                               const Execution& execution = {}) const {
    const std::size_t count = request(options).rounds * forest().trees_per_round();
    Eigen::MatrixXi leaves(X.rows(), static_cast<Eigen::Index>(count));
    with_workers(X, execution, [&](const auto& table, detail::Workers& workers) {
      state_->predictor.find_leaves(table, count, workers, leaves.data());
    });
    return leaves;
  }

  /// `predict` for one row, with no lock, allocation or thread. `out` has one place per output.
  void predict_row(std::span<const double> row, std::span<double> out,
                   const PredictOptions& options = {}) const {
    detail::check_columns(schema(), row.size());
    score_row(detail::StridedRow<double>{row.data(), 1}, out, options);
  }

  void predict_row(std::span<const float> row, std::span<double> out,
                   const PredictOptions& options = {}) const {
    detail::check_columns(schema(), row.size());
    score_row(detail::StridedRow<float>{row.data(), 1}, out, options);
  }

  template <class Real>
  void predict_row(const SparseRow<Real>& row, std::span<double> out,
                   const PredictOptions& options = {}) const {
    detail::check_row(row, features());
    score_row(detail::FilledRow<Real>{row, static_cast<Real>(forest().absent_value())}, out,
              options);
  }

  /// If this fails, a file that was there stays whole.
  void save(const std::filesystem::path& path, Format format = Format::spinney) const {
    detail::replace_file(path, written(format));
  }

  void save(std::ostream& out, Format format = Format::spinney) const {
    const std::string bytes = written(format);
    if (!out.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
      detail::fail(ErrorCode::io, "writing the model to the stream failed");
    }
  }

  [[nodiscard]] std::vector<std::byte> to_bytes(Format format = Format::spinney) const {
    const std::string text = written(format);
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
  }

  /// A spinney model or a LightGBM text model. For XGBoost's too, see <spinney/xgboost.hpp>.
  static Model load(const std::filesystem::path& path) {
    return detail::with_model_file(path, from_bytes);
  }

  /// Leaves the stream just after a spinney model, but reads a LightGBM one to the stream's end.
  static Model load(std::istream& in) {
    const std::string bytes = detail::take_model_bytes(in);
    return from_bytes(std::as_bytes(std::span(bytes)));
  }

  static Model from_bytes(std::span<const std::byte> bytes) {
    const std::string_view text = detail::as_text(bytes);
    const detail::Maker maker = detail::maker_of(text);
    if (maker == detail::Maker::spinney) return Model(detail::native::read(text));
    if (maker == detail::Maker::xgboost) {
      detail::fail(
          ErrorCode::invalid_model,
          "this looks like an XGBoost model; use load_any_model from <spinney/xgboost.hpp>");
    }
    detail::check_imported_size(text.size());
    return Model(detail::lightgbm::read(text));
  }

 private:
  struct State {
    explicit State(Forest from)
        : forest(std::move(from)), rounds(forest.rounds()), predictor(forest) {}
    Forest forest;
    std::size_t rounds;
    detail::Predictor predictor;
  };

  [[nodiscard]] std::string written(Format format) const {
    return format == Format::lightgbm ? detail::lightgbm::write(forest())
                                      : detail::native::write(forest());
  }

  [[nodiscard]] detail::Request request(const PredictOptions& options) const {
    const int wanted = options.rounds.value_or(rounds());
    if (wanted < 0 || wanted > rounds()) {
      detail::fail(ErrorCode::invalid_option, "option rounds must be from 0 to the model's ",
                   rounds(), ", not ", wanted);
    }
    return {static_cast<std::size_t>(wanted), options.raw};
  }

  template <class Values>
  void score_row(const Values& row, std::span<double> out, const PredictOptions& options) const {
    if (out.size() != forest().outputs()) {
      detail::fail(ErrorCode::invalid_data, "the model has ", outputs(),
                   " outputs, but there is room for ", out.size());
    }
    state_->predictor.predict_row(row, request(options), isa_, out);
  }

  template <class Derived, class Use>
  void with_workers(const Eigen::EigenBase<Derived>& X, Execution execution, const Use& use) const {
    detail::check_columns(schema(), static_cast<std::size_t>(X.cols()));
    constexpr std::size_t walks_worth_a_thread = 400'000;
    const std::size_t walks = static_cast<std::size_t>(X.rows()) * trees().size();
    if (execution.threads == 0 && walks < walks_worth_a_thread) execution.threads = 1;
    if (execution.isa == Isa::best) execution.isa = isa_;
    detail::Workers workers(execution);
    detail::with_table(X, [&](const auto& table) { use(table, workers); });
  }

  template <class Derived, class Keep>
  void for_each_block(const Eigen::EigenBase<Derived>& X, const PredictOptions& options,
                      const Execution& execution, const Keep& keep) const {
    with_workers(X, execution, [&](const auto& table, detail::Workers& workers) {
      state_->predictor.predict(table, request(options), workers, keep);
    });
  }

  std::shared_ptr<const State> state_;
  Isa isa_ = best_isa();
};

}  // namespace spinney
