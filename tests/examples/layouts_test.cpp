// Files that are not laid out as the flags say.

#include "examples/program.hpp"

namespace test {

using detail::concat;

TEST_CASE("the advice on a file of another kind works", "[examples]") {
  const Desk desk;
  const auto check = [&](const std::string& text, const std::string& flags,
                         std::string_view advice) {
    desk.write("t.csv", text);
    check_contains(desk.said("train t.csv --label y --out m " + flags, false), {advice});
  };
  const std::string aligned = "  x    z\ty\n  1 \"a b\"  1\n100    c 20 \n";
  check("x   y\n1  10\n", "", "--aligned");
  check("x   y\n1  10\n", "--delimiter ' '", "--aligned");
  check_contains(desk.train(aligned, "--aligned"), {"training rows: 2", "features: 2"});
  check("@relation r\n@attribute x real\n@attribute y real\n@data\n1,2\n2,3\n", "",
        "--no-header if");
  check_contains(desk.said("train t.csv --label 1 --out m --skip-lines 4 --no-header"),
                 {"training rows: 2"});
  check(std::string("PK\3\4\0", 5), "", "unpack it");
  check("x,Y\n1,2\n", "", "letter case counts, and it has \"Y\"");
}

TEST_CASE("no row is dropped in silence", "[examples]") {
  const Desk desk;
  const std::string packed = read_file(SPINNEY_EXAMPLE_DATA "/letter_test.csv.gz");
  desk.write("a.gz", packed.substr(0, packed.size() - 100));
  check_contains(desk.said("train a.gz --label letter --out m", false), {"unexpected end of file"});
  check_contains(desk.train("x,y\n1,2\n,\n2,3\n"),
                 {"1 row of only empty cells; those are left out"});
  check_contains(desk.said("predict m t.csv"), {"1 row of only empty cells; those are scored"});

  const std::string rows = rows_of("", 10, [](int i) { return concat(i, ",", i * i); });
  const auto check = [&](const std::string& top, const std::string& test_top,
                         const std::string& flags) {
    desk.write("a.csv", "Sales\n" + top + rows);
    desk.write("b.csv", test_top + rows);
    const std::string said = desk.said("train a.csv --out m --skip-lines 1 --test b.csv " + flags);
    check_contains(said, {"training rows: 10\n", "test rows: 10\n"});
    CHECK(said.find("--skip-lines") == std::string::npos);
  };
  check("x,y\n", "x,y\n", "--label y");
  check("x,y\n", "Returns,\nx,y\n", "--label y");
  check("", "", "--label 1 --no-header");
  check("", "x,y\n", "--label 1 --no-header --batch-rows 3");
  check("x,y\n", "a\nb\n", "--label y --test-reading '--skip-lines 2 --no-header'");
  check_contains(desk.said("predict m b.csv --skip-lines 3 --no-header", false),
                 {"Skipped 3 lines of b.csv, up to \"0,0\""});
  desk.write("a.svm", "Sales\n1 0:1\n0 0:2\n");
  desk.write("b.svm", "1 0:1\n0 0:2\n");
  check_contains(desk.said("train a.svm --out m --skip-lines 1 --test b.svm"), {"test rows: 2\n"});
  check_contains(desk.said("predict m b.svm --skip-lines 1"), {"Skipped 1 line of b.svm"});
}

}  // namespace test
