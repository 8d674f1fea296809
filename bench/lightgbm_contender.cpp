#include "contender.hpp"
#include "server.hpp"

#ifdef SPINNEY_HAVE_LIGHTGBM
#include <LightGBM/c_api.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

void check(int status) {
  if (status != 0) throw std::runtime_error(std::string("LightGBM: ") + LGBM_GetLastError());
}

std::string parameters_of(const Workload& workload) {
  std::string text = "verbosity=-1 learning_rate=0.1 lambda_l2=1 max_bin=255 min_data_in_leaf=20";
  text += " metric=None num_leaves=" + std::to_string(workload.leaves);
  if (workload.classes > 2) {
    text += " objective=multiclass num_class=" + std::to_string(workload.classes);
  } else {
    text += workload.classes == 2 ? " objective=binary" : " objective=regression";
  }
  const char* before = " categorical_feature=";
  for (const int column : workload.categorical)
    text += std::exchange(before, ",") + std::to_string(column);
  return text;
}

std::shared_ptr<void> make_dataset(const Rows& rows, const std::string& parameters) {
  DatasetHandle data = nullptr;
  const auto& S = rows.sparse;
  check(rows.is_sparse()
            ? LGBM_DatasetCreateFromCSR(S.outerIndexPtr(), C_API_DTYPE_INT32, S.innerIndexPtr(),
                                        S.valuePtr(), C_API_DTYPE_FLOAT32, S.rows() + 1,
                                        S.nonZeros(), S.cols(), parameters.c_str(), nullptr, &data)
            : LGBM_DatasetCreateFromMat(rows.dense.data(), C_API_DTYPE_FLOAT32, rows.rows(),
                                        rows.features(), 1, parameters.c_str(), nullptr, &data));
  std::shared_ptr<void> owner(data, LGBM_DatasetFree);
  const auto set = [data](const char* field, const auto& values, int type) {
    if (values.empty()) return;
    check(LGBM_DatasetSetField(data, field, values.data(), static_cast<int>(values.size()), type));
  };
  set("label", rows.labels, C_API_DTYPE_FLOAT32);
  set("weight", rows.weights, C_API_DTYPE_FLOAT32);
  set("init_score", rows.offsets, C_API_DTYPE_FLOAT64);
  set("group", rows.group_sizes, C_API_DTYPE_INT32);
  return owner;
}

void predict(BoosterHandle booster, const Rows& rows, int rounds, const char* parameters,
             double* out, int kind = C_API_PREDICT_NORMAL) {
  const auto& S = rows.sparse;
  std::int64_t size = 0;
  check(rows.is_sparse() ? LGBM_BoosterPredictForCSR(
                               booster, S.outerIndexPtr(), C_API_DTYPE_INT32, S.innerIndexPtr(),
                               S.valuePtr(), C_API_DTYPE_FLOAT32, S.rows() + 1, S.nonZeros(),
                               S.cols(), kind, 0, rounds, parameters, &size, out)
                         : LGBM_BoosterPredictForMat(
                               booster, rows.dense.data(), C_API_DTYPE_FLOAT32, rows.rows(),
                               rows.features(), 1, kind, 0, rounds, parameters, &size, out));
}

std::string save(BoosterHandle booster) {
  std::int64_t size = 0;
  check(LGBM_BoosterSaveModelToString(booster, 0, -1, 0, 0, &size, nullptr));
  std::string text(size, '\0');
  check(LGBM_BoosterSaveModelToString(booster, 0, -1, 0, size, &size, text.data()));
  text.pop_back();
  return text;
}

/// LightGBM's fast call for single rows, set up once.
std::function<void(int, double*)> fast_call(BoosterHandle booster, const Rows& rows) {
  FastConfigHandle handle = nullptr;
  check(rows.is_sparse() ? LGBM_BoosterPredictForCSRSingleRowFastInit(
                               booster, C_API_PREDICT_NORMAL, 0, -1, C_API_DTYPE_FLOAT32,
                               rows.features(), "num_threads=1", &handle)
                         : LGBM_BoosterPredictForMatSingleRowFastInit(
                               booster, C_API_PREDICT_NORMAL, 0, -1, C_API_DTYPE_FLOAT32,
                               rows.features(), "num_threads=1", &handle));
  return
      [config = std::shared_ptr<void>(handle, LGBM_FastConfigFree), &rows](int row, double* out) {
        const auto& S = rows.sparse;
        std::int64_t size = 0;
        check(rows.is_sparse() ? LGBM_BoosterPredictForCSRSingleRowFast(
                                     config.get(), S.outerIndexPtr() + row, C_API_DTYPE_INT32,
                                     S.innerIndexPtr(), S.valuePtr(), 2, S.nonZeros(), &size, out)
                               : LGBM_BoosterPredictForMatSingleRowFast(
                                     config.get(), &rows.dense(row, 0), &size, out));
      };
}

Trained train(const Workload& workload, int rounds, const std::string& mode) {
  const std::string parameters = mode + " " + parameters_of(workload);  // the first of a key counts
  const std::shared_ptr<void> data = make_dataset(workload.train, parameters);
  BoosterHandle handle = nullptr;
  check(LGBM_BoosterCreate(data.get(), parameters.c_str(), &handle));
  const std::shared_ptr<void> booster(handle, [data](void* own) { LGBM_BoosterFree(own); });
  int finished = 0;
  for (int round = 0; round < rounds; ++round) {
    if (workload.decay != 1) {
      const double rate = 0.1 * std::pow(workload.decay, round);
      check(LGBM_BoosterResetParameter(handle, ("learning_rate=" + std::to_string(rate)).c_str()));
    }
    check(LGBM_BoosterUpdateOneIter(handle, &finished));
  }
  const auto predict_test = [booster, &workload](int first_rounds) -> Eigen::MatrixXd {
    RowMajorMatrixXd out(workload.test.rows(), workload.outputs());
    predict(booster.get(), workload.test, first_rounds, "", out.data());
    return out;
  };
  return {predict_test, [booster] { return save(booster.get()); }};
}

}  // namespace

std::vector<Contender> lightgbm_contenders(int threads, const std::string& name,
                                           const std::string& parameters) {
  const auto in_mode = [&](const std::string& order) {
    const std::string mode =
        parameters + " force_" + order + "_wise=true num_threads=" + std::to_string(threads);
    return Contender{name + " " + order,
                     [mode](const Workload& w, int rounds) { return train(w, rounds, mode); }};
  };
  return {in_mode("row"), in_mode("col")};
}

Server lightgbm_server(const std::string& model) {
  BoosterHandle handle = nullptr;
  int rounds = 0;
  check(LGBM_SetMaxThreads(1));
  check(LGBM_BoosterLoadModelFromString(model.c_str(), &rounds, &handle));
  check(LGBM_SetMaxThreads(-1));
  const std::shared_ptr<void> booster(handle, LGBM_BoosterFree);
  return {[booster](const Rows& rows, double* out) {
            predict(booster.get(), rows, -1, "num_threads=1", out);
          },
          [booster](const Rows& rows) { return fast_call(booster.get(), rows); },
          [booster](const Rows& rows, int threads, double* out) {
            const std::string parameters = "num_threads=" + std::to_string(threads);
            predict(booster.get(), rows, -1, parameters.c_str(), out, C_API_PREDICT_CONTRIB);
          }};
}

}  // namespace bench
#else
bench::Server bench::lightgbm_server(const std::string&) { return {}; }
std::vector<bench::Contender> bench::lightgbm_contenders(int, const std::string&,
                                                         const std::string&) {
  return {};
}
#endif
