#include "cli/output.hpp"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <type_traits>

#include "cli/cells.hpp"
#include "cli/signals.hpp"

namespace cli {
namespace {

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
std::string inert_cell(std::string_view text, bool decimal_comma) {
  const bool is_formula =
      text.find_first_of("=+-@\t\r") == 0 && text.size() > 1 && !parse_number(text, decimal_comma);
  return csv_cell((is_formula ? "'" : "") + std::string(text));
}

std::string output_name(const spinney::Model& model, int output, bool raw) {
  if (!raw && model.link() == spinney::Link::sorted && !model.output_names().empty())
    return output_label(model, output);
  const bool scores_classes = model.forest().classes() > 0;
  const std::string name = raw ? "score" : scores_classes ? "p" : "prediction";
  return scores_classes || model.outputs() > 1 ? name + "_" + output_label(model, output) : name;
}

void write_line(std::ostream& out, const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) out << cell << (&cell == &cells.back() ? '\n' : ',');
}

void write_line(std::ostream& out, const Eigen::MatrixXd& values, Eigen::Index row) {
  for (Eigen::Index k = 0; k < values.cols(); ++k)
    out << to_text(values(row, k)) << (k + 1 < values.cols() ? ',' : '\n');
}

}  // namespace

std::string output_label(const spinney::Model& model, int output) {
  if (model.forest().classes() == 0) {
    const bool may_be_named = model.link() == spinney::Link::sorted;
    const auto names = may_be_named ? model.output_names() : std::vector<std::string>{};
    return names.empty() ? std::to_string(output) : names[output];
  }
  const int index = model.outputs() == 1 ? 1 : output;
  const auto& labels = model.schema().class_labels;
  return labels.empty() ? std::to_string(index) : labels[index];
}

std::vector<std::string> prediction_header(const spinney::Model& model, bool raw) {
  std::vector<std::string> header(model.outputs());
  for (int k = 0; k < model.outputs(); ++k) header[k] = output_name(model, k, raw);
  return header;
}

void save_predictions(const std::string& path, const spinney::Model& model,
                      const Eigen::MatrixXd& predictions) {
  std::vector<std::string> header = prediction_header(model, false);
  for (std::string& name : header) name = inert_cell(name, false);
  std::ostringstream text;
  write_line(text, header);
  for (Eigen::Index row = 0; row < predictions.rows(); ++row) write_line(text, predictions, row);
  spinney::save_file(path, text.view());
  std::cerr << "Saved " << path << ".\n";
}

void Summary::add(std::string name, Value value) {
  if (as_json_) {
    held_.emplace_back(std::move(name), std::move(value));
    return;
  }
  std::cout << name << ": ";
  std::visit(
      []<class Own>(const Own& own) {
        if constexpr (std::is_same_v<Own, std::monostate>) {
          std::cout << "none\n";
        } else {
          std::cout << own << '\n';
        }
      },
      value);
}

void Summary::finish() const {
  if (!as_json_) return;
  nlohmann::json object = nlohmann::json::object();
  for (const auto& [name, value] : held_) {
    nlohmann::json& place = object[name];
    std::visit(
        [&place]<class Own>(const Own& own) {
          if constexpr (!std::is_same_v<Own, std::monostate>) place = own;
        },
        value);
  }
  std::cout << json_text(object) << '\n';
}

RowPrinter::RowPrinter(const std::vector<std::string>& names, const CsvFile& input,
                       const std::vector<std::string>& kept, bool as_json)
    : input_(input), header_(kept), as_json_(as_json) {
  header_.insert(header_.end(), names.begin(), names.end());
  for (const std::string& name : kept) {
    kept_.push_back(input.column_named(name));
    if (std::ranges::count(header_, name) > 1)
      throw Refusal("--keep " + in_quotes(name) + " would give two columns that name");
  }
  for (std::string& name : header_) name = as_json ? json_text(name) : inert_cell(name, false);
}

void RowPrinter::print(const Eigen::MatrixXd& values) {
  if (next_row_ + values.rows() > input_.rows())
    throw Refusal(input_.path() + " grew while it was read");
  begin();
  for (Eigen::Index row = 0; row < values.rows(); ++row, ++next_row_)
    as_json_ ? print_json(values, row) : print_csv(values, row);
  flush_output();
}

void RowPrinter::finish() {
  begin();
  if (as_json_) std::cout << "\n]\n";
}

void RowPrinter::begin() {
  if (std::exchange(has_begun_, true)) return;
  if (as_json_) {
    std::cout << '[';
    return;
  }
  write_line(std::cout, header_);
}

void RowPrinter::print_csv(const Eigen::MatrixXd& values, Eigen::Index row) const {
  for (const std::size_t column : kept_)
    std::cout << inert_cell(input_.cell(next_row_, column), input_.decimal_comma()) << ',';
  write_line(std::cout, values, row);
}

void RowPrinter::print_json(const Eigen::MatrixXd& values, Eigen::Index row) const {
  std::cout << (next_row_ == 0 ? "\n{" : ",\n{");
  for (std::size_t c = 0; c < header_.size(); ++c) {
    std::cout << header_[c] << ':'
              << (c < kept_.size() ? json_text(std::string(input_.cell(next_row_, kept_[c])))
                                   : json_text(values(row, c - kept_.size())))
              << (c + 1 < header_.size() ? ',' : '}');
  }
}

}  // namespace cli
