#pragma once

#include <cstddef>
#include <map>
#include <utility>

#include "spinney/table/numbers.hpp"
#include "spinney/table/targets.hpp"

namespace spinney {

/// The weight of the rows by true and predicted class. A ratio of nothing to nothing is 0.
class Confusion {
 public:
  Confusion(int classes, const Numbers& labels, const Numbers& predicted,
            const Numbers& weights = {})
      : classes_(classes) {
    detail::check_option(classes >= 1, "classes", "at least 1", classes);
    const Targets targets{detail::as_vector(labels, "labels"),
                          detail::as_vector(weights, "weights")};
    detail::check_targets(targets, detail::as_vector(predicted, "predicted classes").size());
    for (std::size_t row = 0; row < targets.rows(); ++row) {
      const auto class_of = [&](double value) {
        if (detail::is_class(value, classes)) return static_cast<int>(value);
        detail::fail(ErrorCode::invalid_data, "row ", row, ": ", value,
                     " is not a class from 0 to ", classes - 1);
      };
      const int truth = class_of(targets.labels[row]);
      const int guess = class_of(predicted.span()[row]);
      for (double* sum : {&cells_[{truth, guess}], &actual_[truth], &predicted_[guess], &total_}) {
        *sum += targets.weight(row);
      }
    }
  }

  [[nodiscard]] int classes() const { return classes_; }

  double operator()(int truth, int guess) const {
    return weight_of(cells_, {checked(truth), checked(guess)});
  }

  /// The weight of the class's own rows.
  [[nodiscard]] double support(int k) const { return weight_of(actual_, checked(k)); }
  [[nodiscard]] double precision(int k) const {
    return ratio((*this)(k, k), weight_of(predicted_, k));
  }
  [[nodiscard]] double recall(int k) const { return ratio((*this)(k, k), support(k)); }
  [[nodiscard]] double f1(int k) const {
    return ratio(2 * (*this)(k, k), support(k) + weight_of(predicted_, k));
  }

  [[nodiscard]] double accuracy() const {
    return sum([this](int k) { return (*this)(k, k); }) / total_;
  }

  /// The mean over the classes that occur, as a label or as a prediction.
  [[nodiscard]] double macro_f1() const {
    return sum([this](int k) { return f1(k); }) /
           sum([this](int k) { return support(k) + weight_of(predicted_, k) > 0 ? 1.0 : 0.0; });
  }

  [[nodiscard]] double weighted_f1() const {
    return sum([this](int k) { return math::product(f1(k), support(k)); }) / total_;
  }

 private:
  template <class Key>
  static double weight_of(const std::map<Key, double>& weights, const Key& key) {
    const auto found = weights.find(key);
    return found == weights.end() ? 0 : found->second;
  }

  [[nodiscard]] int checked(int k) const {
    if (k >= 0 && k < classes_) return k;
    detail::fail(ErrorCode::invalid_option, k, " is not a class from 0 to ", classes_ - 1);
  }

  static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

  template <class Term>
  [[nodiscard]] double sum(const Term& term) const {
    double total = 0;
    for (int k = 0; k < classes(); ++k) total = math::sum(total, term(k));
    return total;
  }

  int classes_;
  std::map<std::pair<int, int>, double> cells_;
  std::map<int, double> actual_;
  std::map<int, double> predicted_;
  double total_ = 0;
};

}  // namespace spinney
