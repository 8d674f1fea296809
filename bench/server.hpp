#pragma once

#include <functional>
#include <spinney/base/parallel/cpu.hpp>
#include <string>

#include "workload.hpp"

namespace bench {

/// A library with a model loaded, which predicts on one thread. Its calls write by row.
struct Server {
  std::function<void(const Rows&, double* out)> batch;
  /// Prepares for these rows' kind, and returns the call for one of them.
  std::function<std::function<void(int row, double* out)>(const Rows&)> single = {};
  std::function<void(const Rows&, int threads, double* out)> shap = {};
};

Server spinney_server(const std::string& bytes, spinney::Isa isa);
Server lightgbm_server(const std::string& model);
Server xgboost_server(const std::string& model);

}  // namespace bench
