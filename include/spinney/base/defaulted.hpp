#pragma once

namespace spinney {

/// An option that knows whether it was given. A given value is used as it is, while a default may
/// be fitted to the table or the loss. It is set and read as a plain `Number`.
template <class Number>
class Defaulted {
 public:
  using value_type = Number;

  constexpr Defaulted() = default;
  constexpr Defaulted(Number given) : value_(given), is_given_(true) {}

  /// A default of this size.
  static constexpr Defaulted standard(Number value) {
    Defaulted option;
    option.value_ = value;
    return option;
  }

  [[nodiscard]] constexpr bool is_given() const { return is_given_; }
  [[nodiscard]] constexpr Number value() const { return value_; }
  constexpr operator Number() const { return value_; }

  /// The given value, or else `fitted`.
  [[nodiscard]] constexpr Number given_or(Number fitted) const {
    return is_given_ ? value_ : fitted;
  }

  constexpr Defaulted& operator+=(Number term) { return *this = value_ + term; }
  constexpr Defaulted& operator-=(Number term) { return *this = value_ - term; }
  constexpr Defaulted& operator*=(Number factor) { return *this = value_ * factor; }
  constexpr Defaulted& operator/=(Number divisor) { return *this = value_ / divisor; }

 private:
  Number value_ = 0;
  bool is_given_ = false;
};

}  // namespace spinney
