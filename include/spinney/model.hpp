#pragma once

// All that a server needs: load a model and predict. Nothing here knows about training.

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/core/execution.hpp"
#include "spinney/format/native.hpp"
#include "spinney/format/replace_file.hpp"
#include "spinney/predict/flat_forest.hpp"
#include "spinney/predict/for_each_row.hpp"
#include "spinney/tree/check.hpp"

namespace spinney {

struct PredictOptions {
  /// Use only the first rounds. With 0, the start scores come out.
  std::optional<int> rounds = {};
};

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
  [[nodiscard]] int rounds() const { return static_cast<int>(forest().rounds()); }

  /// The model as it stood after `count` rounds.
  [[nodiscard]] Model first_rounds(int count) const {
    const auto kept = trees().first(tree_count({count}));
    return Model({schema(), link(), forest().start_scores, {kept.begin(), kept.end()}});
  }

  /// Rows x outputs, after the link: probabilities, for a classifier.
  template <class Derived>
  [[nodiscard]] Eigen::MatrixXd predict(const Eigen::EigenBase<Derived>& X,
                                        const PredictOptions& options = {},
                                        const Execution& execution = {}) const {
    return predict_through(link(), X, options, execution);
  }

  /// Rows x outputs, before the link.
  template <class Derived>
  [[nodiscard]] Eigen::MatrixXd predict_raw(const Eigen::EigenBase<Derived>& X,
                                            const PredictOptions& options = {},
                                            const Execution& execution = {}) const {
    return predict_through(Link::identity, X, options, execution);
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
    score_rows(link(), X, options, execution, [&](Eigen::Index row, std::span<const double> p) {
      classes[row] = likeliest_class(p);
    });
    return classes;
  }

  /// Rows x trees: the leaf that each row reaches.
  template <class Derived>
  [[nodiscard]] Eigen::MatrixXi predict_leaves(const Eigen::EigenBase<Derived>& X,
                                               const PredictOptions& options = {},
                                               const Execution& execution = {}) const {
    const std::size_t count = tree_count(options);
    Eigen::MatrixXi leaves(X.rows(), static_cast<Eigen::Index>(count));
    visit_rows(X, count, execution, [&](Eigen::Index row, const auto* values, std::span<double>) {
      state_->flat.walk(values, {0, count}, [&](std::size_t tree, int leaf, double) {
        leaves(row, static_cast<Eigen::Index>(tree)) = leaf;
      });
    });
    return leaves;
  }

  /// `predict` for one row, with no lock, allocation or thread. `out` has one place per output.
  void predict_row(std::span<const double> row, std::span<double> out,
                   const PredictOptions& options = {}) const {
    check_and_score(link(), row, out, options);
  }
  void predict_row(std::span<const float> row, std::span<double> out,
                   const PredictOptions& options = {}) const {
    check_and_score(link(), row, out, options);
  }
  void predict_row_raw(std::span<const double> row, std::span<double> out,
                       const PredictOptions& options = {}) const {
    check_and_score(Link::identity, row, out, options);
  }
  void predict_row_raw(std::span<const float> row, std::span<double> out,
                       const PredictOptions& options = {}) const {
    check_and_score(Link::identity, row, out, options);
  }

  /// If this fails, a file that was there stays whole.
  void save(const std::filesystem::path& path) const {
    detail::replace_file(path, detail::native::write(forest()));
  }

  void save(std::ostream& out) const {
    const std::string bytes = detail::native::write(forest());
    if (!out.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
      detail::fail(ErrorCode::io, "writing the model to the stream failed");
    }
  }

  [[nodiscard]] std::vector<std::byte> to_bytes() const {
    const std::string text = detail::native::write(forest());
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
  }

  static Model load(const std::filesystem::path& path) {
    std::ifstream in(path, std::ios::binary);
    if (!in) {
      const std::error_code error = detail::last_system_error();
      detail::fail(ErrorCode::io, "cannot open ", path.string(), ": ", error.message());
    }
    try {
      Model model = load(in);
      if (in.peek() != std::ifstream::traits_type::eof()) {
        detail::fail(ErrorCode::invalid_model, "the model has bytes after its end");
      }
      return model;
    } catch (const Error& error) {
      detail::fail(error.code(), path.string(), ": ", error.what());
    }
  }

  /// Reads one model, and leaves the stream just after it.
  static Model load(std::istream& in) {
    return Model(detail::native::read(detail::native::take_bytes(in)));
  }

  static Model from_bytes(std::span<const std::byte> bytes) {
    return Model(detail::native::read({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }

 private:
  struct State {
    explicit State(Forest from) : forest(std::move(from)), flat(forest) {}
    Forest forest;
    detail::FlatForest flat;
  };

  [[nodiscard]] std::size_t tree_count(const PredictOptions& options) const {
    if (!options.rounds) return trees().size();
    if (*options.rounds < 0 || *options.rounds > rounds()) {
      detail::fail(ErrorCode::invalid_option, "option rounds must be from 0 to the model's ",
                   rounds(), ", not ", *options.rounds);
    }
    return *options.rounds * forest().outputs();
  }

  void check_features(std::size_t count) const {
    if (count != schema().features.size()) {
      detail::fail(ErrorCode::invalid_data, "the model has ", features(),
                   " features, but the input has ", count);
    }
  }

  template <class Scalar>
  void score(Link through, const Scalar* row, std::size_t count, std::span<double> out) const {
    for (std::size_t k = 0; k < out.size(); ++k) out[k] = count == 0 ? forest().start_scores[k] : 0;
    std::size_t output = 0;
    state_->flat.walk(row, {0, count}, [&](std::size_t, int, double value) {
      out[output] = math::sum(out[output], value);
      if (++output == out.size()) output = 0;
    });
    apply_link(through, out);
  }

  template <class Scalar>
  void check_and_score(Link through, std::span<const Scalar> row, std::span<double> out,
                       const PredictOptions& options) const {
    check_features(row.size());
    if (out.size() != forest().outputs()) {
      detail::fail(ErrorCode::invalid_data, "the model has ", outputs(),
                   " outputs, but there is room for ", out.size());
    }
    score(through, row.data(), tree_count(options), out);
  }

  /// Calls `visit(row, values, scratch)`, with scratch for one row's outputs.
  template <class Derived, class Visit>
  void visit_rows(const Eigen::EigenBase<Derived>& X, std::size_t count, Execution execution,
                  const Visit& visit) const {
    check_features(static_cast<std::size_t>(X.cols()));
    constexpr std::size_t walks_worth_a_thread = 20'000;
    if (execution.threads == 0 && X.rows() * count < walks_worth_a_thread) execution.threads = 1;
    detail::Workers workers(execution);
    const std::size_t stride = detail::round_up(forest().outputs() + 8, 8);  // own cache lines
    std::vector<double> scratch(workers.count() * stride);
    detail::with_table(X, [&](const auto& table) {
      detail::for_each_row(table, workers, [&](std::size_t row, const auto* values, std::size_t w) {
        visit(static_cast<Eigen::Index>(row), values,
              std::span(scratch).subspan(w * stride, forest().outputs()));
      });
    });
  }

  template <class Derived, class Keep>
  void score_rows(Link through, const Eigen::EigenBase<Derived>& X, const PredictOptions& options,
                  const Execution& execution, const Keep& keep) const {
    const std::size_t count = tree_count(options);
    visit_rows(X, count, execution,
               [&](Eigen::Index row, const auto* values, std::span<double> out) {
                 score(through, values, count, out);
                 keep(row, out);
               });
  }

  template <class Derived>
  [[nodiscard]] Eigen::MatrixXd predict_through(Link through, const Eigen::EigenBase<Derived>& X,
                                                const PredictOptions& options,
                                                const Execution& execution) const {
    Eigen::MatrixXd result(X.rows(), outputs());
    score_rows(through, X, options, execution, [&](Eigen::Index row, std::span<const double> out) {
      for (Eigen::Index k = 0; k < result.cols(); ++k) result(row, k) = out[k];
    });
    return result;
  }

  std::shared_ptr<const State> state_;
};

}  // namespace spinney
