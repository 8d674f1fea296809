#include "contender.hpp"
#include "server.hpp"

#ifdef SPINNEY_HAVE_XGBOOST
#include <xgboost/c_api.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

void check(int status) {
  if (status != 0) throw std::runtime_error(std::string("XGBoost: ") + XGBGetLastError());
}

/// NumPy's array interface, in which XGBoost takes its input.
std::string array(const void* data, const std::string& type, const std::string& shape) {
  return R"({"version":3,"data":[)" + std::to_string(reinterpret_cast<std::uintptr_t>(data)) +
         R"(,true],"typestr":")" + type + R"(","shape":[)" + shape + "]}";
}

std::string dense_array(const Rows& rows) {
  return array(rows.dense.data(), "<f4",
               std::to_string(rows.rows()) + "," + std::to_string(rows.features()));
}

/// The rows' starts, the columns and the values.
std::array<std::string, 3> sparse_arrays(const Rows& rows) {
  const auto& S = rows.sparse;
  const std::string entries = std::to_string(S.nonZeros());
  return {array(S.outerIndexPtr(), "<i4", std::to_string(S.rows() + 1)),
          array(S.innerIndexPtr(), "<i4", entries), array(S.valuePtr(), "<f4", entries)};
}

/// Hands XGBoost all the rows as the one batch of a QuantileDMatrix.
struct Batch {
  const Workload& workload;
  const Rows& rows;
  DMatrixHandle proxy = nullptr;
  bool given = false;

  static void reset(DataIterHandle self) { static_cast<Batch*>(self)->given = false; }

  static int next(DataIterHandle self) {
    Batch& batch = *static_cast<Batch*>(self);
    if (std::exchange(batch.given, true)) return 0;
    batch.fill_proxy();
    return 1;
  }

  void fill_proxy() const {
    const std::string count = std::to_string(rows.rows());
    if (rows.is_sparse()) {
      const auto [starts, columns, values] = sparse_arrays(rows);
      check(XGProxyDMatrixSetDataCSR(proxy, starts.c_str(), columns.c_str(), values.c_str(),
                                     rows.features()));
    } else {
      check(XGProxyDMatrixSetDataDense(proxy, dense_array(rows).c_str()));
    }
    check(XGDMatrixSetInfoFromInterface(proxy, "label",
                                        array(rows.labels.data(), "<f4", count).c_str()));
    if (workload.categorical.empty()) return;
    std::vector<const char*> types(rows.features(), "q");
    for (const int column : workload.categorical) types[column] = "c";
    check(XGDMatrixSetStrFeatureInfo(proxy, "feature_type", types.data(), types.size()));
  }
};

std::shared_ptr<void> make_matrix(const Workload& workload, const Rows& rows, int threads,
                                  DMatrixHandle reference) {
  Batch batch{workload, rows};
  check(XGProxyDMatrixCreate(&batch.proxy));
  const std::shared_ptr<void> proxy(batch.proxy, XGDMatrixFree);
  const std::string config =
      R"({"missing":NaN,"max_bin":255,"nthread":)" + std::to_string(threads) + "}";
  DMatrixHandle matrix = nullptr;
  check(XGQuantileDMatrixCreateFromCallback(&batch, batch.proxy, reference, Batch::reset,
                                            Batch::next, config.c_str(), &matrix));
  return {matrix, XGDMatrixFree};
}

std::map<std::string, std::string> parameters_of(const Workload& workload, int threads) {
  std::map<std::string, std::string> parameters{{"tree_method", "hist"},
                                                {"grow_policy", "lossguide"},
                                                {"max_depth", "0"},
                                                {"max_leaves", std::to_string(workload.leaves)},
                                                {"eta", "0.1"},
                                                {"lambda", "1"},
                                                {"max_bin", "255"},
                                                {"verbosity", "0"},
                                                {"nthread", std::to_string(threads)},
                                                {"objective", "binary:logistic"}};
  if (workload.classes == 0) {
    parameters["objective"] = "reg:squarederror";
    parameters["min_child_weight"] = "20";  // it has no row limit, but here h = 1
  } else if (workload.classes > 2) {
    parameters["objective"] = "multi:softprob";
    parameters["num_class"] = std::to_string(workload.classes);
  }
  return parameters;
}

std::string save(BoosterHandle booster) {
  bst_ulong size = 0;
  const char* bytes = nullptr;
  check(XGBoosterSaveModelToBuffer(booster, R"({"format":"ubj"})", &size, &bytes));
  return {bytes, size};
}

/// Straight from the caller's arrays, which is XGBoost's fastest way.
void predict_in_place(BoosterHandle booster, const Rows& rows, double* out) {
  const char* config = R"({"type":0,"training":false,"strict_shape":true,"iteration_begin":0,)"
                       R"("iteration_end":0,"missing":NaN,"cache_id":0})";
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* result = nullptr;
  if (rows.is_sparse()) {
    const auto [starts, columns, values] = sparse_arrays(rows);
    check(XGBoosterPredictFromCSR(booster, starts.c_str(), columns.c_str(), values.c_str(),
                                  rows.features(), config, nullptr, &shape, &dimensions, &result));
  } else {
    check(XGBoosterPredictFromDense(booster, dense_array(rows).c_str(), config, nullptr, &shape,
                                    &dimensions, &result));
  }
  std::copy_n(result, shape[0] * shape[1], out);
}

/// It has no call for these that works in place.
void predict_shap(BoosterHandle booster, const Rows& rows, int threads, double* out) {
  check(XGBoosterSetParam(booster, "nthread", std::to_string(threads).c_str()));
  DMatrixHandle handle = nullptr;
  const char* missing = R"({"missing":NaN})";
  if (rows.is_sparse()) {
    const auto [starts, columns, values] = sparse_arrays(rows);
    check(XGDMatrixCreateFromCSR(starts.c_str(), columns.c_str(), values.c_str(), rows.features(),
                                 missing, &handle));
  } else {
    check(XGDMatrixCreateFromDense(dense_array(rows).c_str(), missing, &handle));
  }
  const std::shared_ptr<void> matrix(handle, XGDMatrixFree);
  const char* config =
      R"({"type":2,"training":false,"strict_shape":true,"iteration_begin":0,"iteration_end":0})";
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* result = nullptr;
  check(XGBoosterPredictFromDMatrix(booster, handle, config, &shape, &dimensions, &result));
  std::copy_n(result, shape[0] * shape[1] * shape[2], out);
}

Trained train(const Workload& workload, int rounds, int threads,
              std::map<std::string, std::string> parameters) {
  const std::shared_ptr<void> data = make_matrix(workload, workload.train, threads, nullptr);
  DMatrixHandle matrix = data.get();
  BoosterHandle handle = nullptr;
  check(XGBoosterCreate(&matrix, 1, &handle));
  const std::shared_ptr<void> booster(handle, XGBoosterFree);
  parameters.merge(parameters_of(workload, threads));
  for (const auto& [name, value] : parameters) {
    check(XGBoosterSetParam(handle, name.c_str(), value.c_str()));
  }
  for (int round = 0; round < rounds; ++round) check(XGBoosterUpdateOneIter(handle, round, matrix));

  const auto predict = [booster, data, threads, &workload](int first_rounds) -> Eigen::MatrixXd {
    const auto test = make_matrix(workload, workload.test, threads, data.get());
    const std::string config =
        R"({"type":0,"training":false,"strict_shape":true,"iteration_begin":0,"iteration_end":)" +
        std::to_string(first_rounds) + "}";
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* out = nullptr;
    check(XGBoosterPredictFromDMatrix(booster.get(), test.get(), config.c_str(), &shape,
                                      &dimensions, &out));
    return Eigen::MatrixXf::Map(out, workload.outputs(), workload.test.rows())
        .transpose()
        .cast<double>();
  };
  return {predict, [booster] { return save(booster.get()); }};
}

}  // namespace

std::vector<Contender> xgboost_contenders(int threads, const std::string& name,
                                          const std::map<std::string, std::string>& parameters) {
  return {
      {name, [=](const Workload& w, int rounds) { return train(w, rounds, threads, parameters); }}};
}

Server xgboost_server(const std::string& model) {
  BoosterHandle handle = nullptr;
  check(XGBoosterCreate(nullptr, 0, &handle));
  const std::shared_ptr<void> booster(handle, XGBoosterFree);
  check(XGBoosterLoadModelFromBuffer(handle, model.data(), model.size()));
  check(XGBoosterSetParam(handle, "nthread", "1"));
  return {[booster](const Rows& rows, double* out) { predict_in_place(booster.get(), rows, out); },
          {},
          [booster](const Rows& rows, int threads, double* out) {
            predict_shap(booster.get(), rows, threads, out);
          }};
}

}  // namespace bench
#else
bench::Server bench::xgboost_server(const std::string&) { return {}; }
std::vector<bench::Contender> bench::xgboost_contenders(int, const std::string&,
                                                        const std::map<std::string, std::string>&) {
  return {};
}
#endif
