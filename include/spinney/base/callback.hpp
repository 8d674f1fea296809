#pragma once

// What `std::function` does, for the library's own calls. Each lambda that is given to one of those
// makes the compiler write some thirty functions; here it writes one or two.

#include <memory>
#include <utility>

namespace spinney::detail {

/// A borrowed function, which must outlive this. It is for parameters.
template <class Signature>
class Callback;

template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
 public:
  Callback() = default;

  template <class Function>
  Callback(const Function& function) : function_(&function), call_(call<Function>) {}

  explicit operator bool() const { return call_ != nullptr; }

  Result operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  template <class Function>
  static Result call(const void* function, Arguments... arguments) {
    return static_cast<Result>(
        (*static_cast<const Function*>(function))(std::forward<Arguments>(arguments)...));
  }

  const void* function_ = nullptr;
  Result (*call_)(const void*, Arguments...) = nullptr;
};

/// A function that is kept. Copies share it.
template <class Signature>
class Closure : public Callback<Signature> {
 public:
  Closure() = default;

  template <class Function>
  Closure(const Function& function) : Closure(new Function(function), destroy<Function>) {}

 private:
  using Destroy = void (*)(const void*);

  template <class Function>
  Closure(const Function* own, Destroy destroy_own)
      : Callback<Signature>(*own), owner_(static_cast<const void*>(own), destroy_own) {}

  template <class Function>
  static void destroy(const void* function) {
    delete static_cast<const Function*>(function);
  }

  std::shared_ptr<const void> owner_;
};

}  // namespace spinney::detail
