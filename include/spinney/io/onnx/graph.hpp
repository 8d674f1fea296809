#pragma once

// ONNX's graph of operators, as protocol buffers. The field numbers are those of onnx.proto.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <utility>
#include <vector>

#include "spinney/base/bytes.hpp"
#include "spinney/base/error.hpp"

namespace spinney::detail::onnx {

/// Protocol buffers' own limit.
inline constexpr std::size_t max_bytes = (std::size_t{1} << 31) - 1;

inline void check_size(std::size_t bytes) {
  if (bytes <= max_bytes) return;
  fail(ErrorCode::invalid_model, "the model would be over ONNX's limit of 2 GiB");
}

enum class Type : std::uint8_t { float32 = 1, uint8 = 2, int64 = 7, boolean = 9, float64 = 11 };

/// The name of a tensor in the graph.
using Value = std::string;

/// An encoded TensorProto, with no name.
struct Tensor {
  std::string bytes = {};

  /// A vector or, with `columns`, a matrix by row.
  template <class Number>
  Tensor(Type type, const std::vector<Number>& numbers, std::size_t columns = 0) {
    ByteWriter raw;
    for (const Number number : numbers) raw.fields(number);
    protozero::pbf_writer tensor(bytes);
    if (columns > 0) tensor.add_uint64(1, numbers.size() / columns);
    tensor.add_uint64(1, columns > 0 ? columns : numbers.size());
    tensor.add_enum(2, static_cast<std::int32_t>(type));
    tensor.add_bytes(9, raw.bytes);
  }

  /// A scalar, which has no dimension.
  Tensor(Type type, std::int64_t number) {
    ByteWriter raw;
    raw.fields(number);
    protozero::pbf_writer tensor(bytes);
    tensor.add_enum(2, static_cast<std::int32_t>(type));
    tensor.add_bytes(9, raw.bytes);
  }
};

/// An encoded AttributeProto.
struct Attribute {
  std::string bytes = {};

  Attribute(const char* name, std::int64_t number) { start(name, 2).add_int64(3, number); }
  Attribute(const char* name, const Tensor& tensor) { start(name, 4).add_message(5, tensor.bytes); }
  Attribute(const char* name, const std::vector<std::int32_t>& numbers) {
    start(name, 7).add_packed_int64(8, numbers.begin(), numbers.end());
  }

 private:
  protozero::pbf_writer start(const char* name, std::int32_t kind) {
    protozero::pbf_writer attribute(bytes);
    attribute.add_string(1, name);
    attribute.add_enum(20, kind);
    return attribute;
  }
};

/// Operators are added in the order in which they can run. A computed matrix has a row for each
/// row of the input, and a constant vector is broadcast over the rows.
class Graph {
 public:
  using Attributes = std::initializer_list<Attribute>;

  Value input(const Value& name, std::size_t columns) {
    declare_matrix(11, name, columns);
    return name;
  }

  void output(const Value& name, const Value& matrix, std::size_t columns) {
    add_node("", "Identity", {matrix}, {name}, {});
    declare_matrix(12, name, columns);
  }

  Value constant(const Tensor& tensor) {
    const auto [entry, is_new] = constants_.try_emplace(tensor.bytes);
    if (!is_new) return entry->second;
    std::string named = tensor.bytes;
    protozero::pbf_writer(named).add_string(8, entry->second = fresh_name());
    add(5, named);
    return entry->second;
  }
  Value numbers(const std::vector<double>& values) { return constant({Type::float64, values}); }
  Value number(double value) { return numbers({value}); }
  Value integers(const std::vector<std::int64_t>& values) {
    return constant({Type::int64, values});
  }
  Value integer(std::int64_t value) { return integers({value}); }

  /// A standard operator's first output. It has `spare_outputs` more.
  Value apply(const char* op, const std::vector<Value>& inputs, Attributes attributes = {},
              std::size_t spare_outputs = 0) {
    std::vector<Value> outputs(1 + spare_outputs);
    for (Value& name : outputs) name = fresh_name();
    add_node("", op, inputs, outputs, attributes);
    return outputs[0];
  }

  /// The same for an operator of ai.onnx.ml.
  Value apply_ml(const char* op, const Value& matrix, Attributes attributes) {
    Value name = fresh_name();
    add_node(ml_domain, op, {matrix}, {name}, attributes);
    return name;
  }

  Value cast(const Value& x, Type type) {
    return apply("Cast", {x}, {{"to", static_cast<std::int64_t>(type)}});
  }
  Value columns_of(const Value& matrix, const std::vector<std::int64_t>& columns) {
    return apply("Gather", {matrix, integers(columns)}, {{"axis", 1}});
  }
  Value side_by_side(const std::vector<Value>& matrices) {
    return matrices.size() == 1 ? matrices[0] : apply("Concat", matrices, {{"axis", 1}});
  }
  Value total(const std::vector<Value>& matrices) {
    return matrices.size() == 1 ? matrices[0] : apply("Sum", matrices);
  }
  /// Along each row, from its first column on.
  Value running_sums(const Value& matrix) {
    return apply("CumSum", {matrix, constant({Type::int64, std::int64_t{1}})});
  }

  // onnxruntime drops an Add whose constant is 0 as a float, and a Mul whose constant is 1 as one.
  Value plus(const Value& x, const std::vector<double>& terms) {
    return apply("Sum", {x, numbers(terms)});
  }
  Value times(const Value& x, double factor) {
    if (factor == 1) return x;
    if (static_cast<float>(factor) != 1) return apply("Mul", {x, number(factor)});
    return apply("Neg", {apply("Mul", {x, number(-factor)})});
  }

  /// The whole file.
  [[nodiscard]] std::string model(const std::map<std::string, std::string>& metadata) && {
    protozero::pbf_writer(bytes_).add_string(2, "spinney");
    std::string file;
    protozero::pbf_writer writer(file);
    writer.add_int64(1, 10);  // the version of the encoding
    writer.add_string(2, "spinney");
    writer.add_message(7, bytes_);
    for (const auto& [domain, version] : {std::pair{"", 21}, {ml_domain, 5}}) {
      protozero::pbf_writer operators(writer, 8);
      operators.add_string(1, domain);
      operators.add_int64(2, version);
    }
    for (const auto& [key, text] : metadata) {
      protozero::pbf_writer entry(writer, 14);
      entry.add_string(1, key);
      entry.add_string(2, text);
    }
    check_size(file.size());
    return file;
  }

 private:
  static constexpr const char* ml_domain = "ai.onnx.ml";

  Value fresh_name() { return concat("v", names_++); }

  void add(protozero::pbf_tag_type field, const std::string& message) {
    check_size(bytes_.size() + message.size());
    protozero::pbf_writer(bytes_).add_message(field, message);
  }

  void add_node(const char* domain, const char* op, const std::vector<Value>& inputs,
                const std::vector<Value>& outputs, Attributes attributes) {
    std::string bytes;
    protozero::pbf_writer node(bytes);
    for (const Value& name : inputs) node.add_string(1, name);
    for (const Value& name : outputs) node.add_string(2, name);
    node.add_string(4, op);
    for (const Attribute& attribute : attributes) node.add_message(5, attribute.bytes);
    node.add_string(7, domain);
    add(1, bytes);
  }

  void declare_matrix(protozero::pbf_tag_type field, const Value& name, std::size_t columns) {
    protozero::pbf_writer graph(bytes_);
    protozero::pbf_writer value(graph, field);
    value.add_string(1, name);
    protozero::pbf_writer type(value, 2);
    protozero::pbf_writer tensor(type, 1);
    tensor.add_enum(1, static_cast<std::int32_t>(Type::float64));
    protozero::pbf_writer shape(tensor, 2);
    protozero::pbf_writer(shape, 1).add_string(2, "rows");
    protozero::pbf_writer(shape, 1).add_uint64(1, columns);
  }

  std::string bytes_;
  std::map<std::string, Value> constants_;
  std::size_t names_ = 0;
};

}  // namespace spinney::detail::onnx
