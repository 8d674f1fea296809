#include <array>
#include <string>

#include "cli/labelled.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {
namespace {

struct ReadTable {
  std::vector<Feature> features;
  std::vector<double> values;  // by column, with -1 for missing
  std::vector<double> labels;

  bool operator==(const ReadTable&) const = default;
};

ReadTable read_table(const std::string& text, const cli::CsvOptions& options = {}) {
  const TemporaryFolder folder;
  folder.write("data.csv", text);
  const cli::CsvFile file(folder / "data.csv", options);
  ReadTable table{cli::infer_features(file, std::array<std::string, 1>{"y"}), {}, {}};
  const Eigen::MatrixXd X = cli::read_features(file, table.features);
  for (const double x : X.reshaped()) table.values.push_back(std::isnan(x) ? -1 : x);
  table.labels = read_classes(file.column("y"), find_classes(file.column("y")));
  return table;
}

void check_refused(const std::string& text, std::initializer_list<std::string_view> parts) {
  try {
    read_table(text);
    FAIL_CHECK("no refusal of " << text.substr(0, 80));
  } catch (const std::runtime_error& refusal) {
    check_contains(refusal.what(), parts);
  }
}

}  // namespace

TEST_CASE("a file as people save it reads like the clean one", "[examples]") {
  const ReadTable clean{
      {{"x"}, {"c", true, {"blue", "red"}}}, {0.30000000000000004, -1, 2, 1, 0, -1}, {1, 0, 1}};
  const std::string text =
      GENERATE(as<std::string>{}, "x,c,y\n0.30000000000000004,red,10\n,blue,9\n2,,10\n",
               "\xef\xbb\xbfx,c,y\r\n0.30000000000000004,red,10\r\nNA,blue,9\r\n2,NA,10",
               "x;c;y\r0.30000000000000004;red;10\r?;blue;9\r2;;10.0\r",
               "y\tx\tc\n10\t0.30000000000000004\tred\n9\tnan\tblue\n10\t+2e0\t\n",
               "\n\"x\", \"c\", y\n\n\"0.30000000000000004\", red , 10\n, \"blue\", 9\n2, , 10\n\n",
               ",x,c,y,\n0,0.30000000000000004,red,10,\n1,,blue,9,\n2,2,,10,\n");
  CAPTURE(text);
  CHECK((read_table(text) == clean));
  CHECK((read_table("Sales\nx;c;y\n0,30000000000000004;red;10\n;blue;9\n2;;10\n",
                    {.skip_lines = 1, .decimal_comma = true}) == clean));
}

TEST_CASE("what is ambiguous or broken is refused with its line and cause", "[examples]") {
  check_refused("", {"is empty"});
  check_refused("x,y\n1,0\n2\n", {"line 3", "1 cells", "header has 2"});
  check_refused("Sales\nx,y\n1,0\n", {"line 2", "--skip-lines"});
  check_refused("Sales,\n,\nx,y\n1,0\n", {"line 3", "--skip-lines"});
  check_refused("# Sales\n# 2024\nx,y\n1,0\n", {"line 3", "--skip-lines"});
  check_refused("x,y\n1,0\n1.5abc,1\n2,0\n", {"line 3", "\"x\"", "1.5abc"});
  check_refused("x;y\n1,5;0\n2,5;1\n", {"line 2", "`decimal_comma`"});
  check_refused("x,y\n\"1,200.50\",0\n$3,1\n", {"line 2", "not a plain number"});
  check_refused("x,y\n\"a\nb\",0\n\"c,1\n", {"line 4", "quote"});
  check_refused("x,x,y\n1,2,0\n", {"two columns named \"x\""});
  check_refused("x,z\n1,2\n", {"no column \"y\""});
  check_refused("x,y\n1,0\n2,\n", {"line 3", "label is missing"});
  check_refused(std::string("x\0,\0y\0", 6), {"UTF-16"});
  check_refused("x,y\n\"" + std::string(2 << 20, 'a'), {"line 2", "1 MiB"});
  check_refused("\x1f\x8b\x08 not really gzip", {"cannot read"});
}

TEST_CASE("text that is written to a CSV file stays one cell", "[examples]") {
  CHECK(cli::csv_cell("plain") == "plain");
  CHECK(cli::csv_cell("a,\"b\"\n") == "\"a,\"\"b\"\"\n\"");
}

}  // namespace test
