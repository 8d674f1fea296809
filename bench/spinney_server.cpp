#include <spinney/xgboost.hpp>

#include "contender.hpp"
#include "server.hpp"

namespace bench {

Server spinney_server(const std::string& bytes, spinney::Isa isa) {
  const auto model = spinney::load_any_model(std::as_bytes(std::span(bytes))).with_isa(isa);
  const auto batch = [model](const Rows& rows, double* out) {
    with_matrix(rows, [&](const auto& X) {
      model.predict_into(X, RowMajorMatrixXd::Map(out, X.rows(), model.outputs()), {},
                         {.threads = 1});
    });
  };
  const auto single = [model](const Rows& rows) {
    return [model, &rows](int row, double* first) {
      const std::span out(first, static_cast<std::size_t>(model.outputs()));
      if (!rows.is_sparse())
        return model.predict_row(std::span(&rows.dense(row, 0), rows.features()), out);
      const auto& S = rows.sparse;
      const int begin = S.outerIndexPtr()[row];
      const auto count = static_cast<std::size_t>(S.outerIndexPtr()[row + 1] - begin);
      model.predict_row(spinney::SparseRow<float>{{S.innerIndexPtr() + begin, count},
                                                  {S.valuePtr() + begin, count}},
                        out);
    };
  };
  return {batch, single};
}

}  // namespace bench
