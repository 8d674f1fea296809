#include "contender.hpp"

#ifdef SPINNEY_HAVE_LIGHTGBM
#include <LightGBM/c_api.h>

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
  check(LGBM_DatasetSetField(data, "label", rows.labels.data(), rows.rows(), C_API_DTYPE_FLOAT32));
  return owner;
}

Eigen::MatrixXd predict(BoosterHandle booster, const Workload& workload, int rounds) {
  const Rows& rows = workload.test;
  const auto& S = rows.sparse;
  RowMajorMatrixXd out(rows.rows(), workload.outputs());
  std::int64_t size = 0;
  check(rows.is_sparse()
            ? LGBM_BoosterPredictForCSR(booster, S.outerIndexPtr(), C_API_DTYPE_INT32,
                                        S.innerIndexPtr(), S.valuePtr(), C_API_DTYPE_FLOAT32,
                                        S.rows() + 1, S.nonZeros(), S.cols(), C_API_PREDICT_NORMAL,
                                        0, rounds, "", &size, out.data())
            : LGBM_BoosterPredictForMat(booster, rows.dense.data(), C_API_DTYPE_FLOAT32,
                                        rows.rows(), rows.features(), 1, C_API_PREDICT_NORMAL, 0,
                                        rounds, "", &size, out.data()));
  return out;
}

Predictor train(const Workload& workload, int rounds, const std::string& mode) {
  const std::string parameters = parameters_of(workload) + " " + mode;
  const std::shared_ptr<void> data = make_dataset(workload.train, parameters);
  BoosterHandle handle = nullptr;
  check(LGBM_BoosterCreate(data.get(), parameters.c_str(), &handle));
  const std::shared_ptr<void> booster(handle, [data](void* own) { LGBM_BoosterFree(own); });
  int finished = 0;
  for (int round = 0; round < rounds; ++round) check(LGBM_BoosterUpdateOneIter(handle, &finished));
  return [booster, &workload](int first_rounds) {
    return predict(booster.get(), workload, first_rounds);
  };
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

}  // namespace bench
#else
std::vector<bench::Contender> bench::lightgbm_contenders(int, const std::string&,
                                                         const std::string&) {
  return {};
}
#endif
