// From NumPy's arrays to the library's forms of input.

#include <Eigen/SparseCore>
#include <cstdint>
#include <spinney/table/columns.hpp>
#include <spinney/table/survival_labels.hpp>

#include "binding.hpp"

namespace binding {
namespace {

using spinney::Columns, spinney::MatrixView, spinney::Numbers;

template <class Scalar>
using Grid = nb::ndarray<const Scalar, nb::ndim<2>, nb::device::cpu>;
template <class Scalar>
using Line = nb::ndarray<const Scalar, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Scalar>
auto map_of(const Grid<Scalar>& array) {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Eigen::MatrixX<Scalar>, 0, Strides>(
      array.data(), static_cast<Eigen::Index>(array.shape(0)),
      static_cast<Eigen::Index>(array.shape(1)), Strides(array.stride(1), array.stride(0)));
}

template <class Scalar>
MatrixView dense_view(const Grid<Scalar>& array) {
  return map_of(array);
}

template <class Scalar, class Index>
MatrixView sparse_view(const Line<Scalar>& values, const Line<Index>& indices,
                       const Line<Index>& starts, Eigen::Index rows, Eigen::Index columns,
                       bool by_rows) {
  const auto view = [&]<int order>() -> MatrixView {
    return Eigen::Map<const Eigen::SparseMatrix<Scalar, order, Index>>(
        rows, columns, static_cast<Eigen::Index>(values.size()), starts.data(), indices.data(),
        values.data());
  };
  return by_rows ? view.template operator()<Eigen::RowMajor>()
                 : view.template operator()<Eigen::ColMajor>();
}

/// A view keeps its arrays alive. They are never converted, since nothing would keep the copy.
template <class Scalar>
void bind_views(nb::class_<MatrixView>& matrix) {
  matrix.def_static("dense", dense_view<Scalar>, nb::arg().noconvert(), nb::keep_alive<0, 1>());
  const auto bind_sparse = [&](auto* view) {
    matrix.def_static("sparse", view, nb::arg().noconvert(), nb::arg().noconvert(),
                      nb::arg().noconvert(), nb::arg(), nb::arg(), nb::arg(),
                      nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>(), nb::keep_alive<0, 3>());
  };
  bind_sparse(&sparse_view<Scalar, std::int32_t>);
  bind_sparse(&sparse_view<Scalar, std::int64_t>);
}

template <class Scalar>
void bind_columns(nb::class_<Numbers>& numbers, nb::class_<Columns>& columns) {
  numbers.def(
      "__init__",
      [](Numbers* self, const Grid<Scalar>& array) { new (self) Numbers(map_of(array)); },
      nb::arg().noconvert());
  columns.def(
      "add_view",
      [](Columns& self, const std::string& name, const Line<Scalar>& values) {
        self.add_view(name, std::span(values.data(), values.size()));
      },
      nb::arg(), nb::arg().noconvert(), nb::keep_alive<1, 3>());
  columns.def(
      "add_coded",
      [](Columns& self, const std::string& name, const Grid<Scalar>& places,
         const std::vector<std::string>& labels) { self.add_coded(name, map_of(places), labels); },
      nb::arg(), nb::arg().noconvert(), nb::arg(), Unlocked());
}

}  // namespace

std::vector<std::size_t> columns_in(const std::vector<std::string>& header,
                                    const spinney::Schema& schema, bool imported) {
  const spinney::FeatureNames names(schema.features, imported);
  const bool by_order = names.go_by_order(header);
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < header.size(); ++place) {
    if (by_order || names.find(header[place])) places.push_back(place);
  }
  return places;
}

void bind_tables(nb::module_& module) {
  nb::class_<MatrixView> matrix(module, "Matrix");
  matrix.def_prop_ro("rows", &MatrixView::rows);
  bind_views<float>(matrix);
  bind_views<double>(matrix);

  nb::class_<Numbers> numbers(module, "Numbers");
  nb::class_<Columns> columns(module, "Columns");
  numbers.def(nb::init<>());
  columns.def(nb::init<>()).def_prop_ro("rows", &Columns::rows);
  bind_columns<double>(numbers, columns);
  bind_columns<std::int64_t>(numbers, columns);

  nb::enum_<spinney::Notation>(module, "Notation")
      .value("date", spinney::Notation::date)
      .value("time", spinney::Notation::time);

  module.def("survival_labels", spinney::survival_labels);
}

}  // namespace binding
