// What needs no C compiler. tests/c/check_exports builds the files and compares their predictions.

#include <spinney/c_source.hpp>

#include "support/catch.hpp"
#include "support/forests.hpp"

namespace test {

TEST_CASE("a C file's prefix must be a name, and its caller is told what is left to do", "[io]") {
  Forest forest = random_forest(1, 1, 1, 3, 2);
  for (const char* prefix : {"", "9lives", "a-b", "_own", "a\n#include"})
    check_error(ErrorCode::invalid_option, {"prefix"},
                [&] { return c_source(Model(forest), prefix); });
  check_contains(c_source(Model(forest)), {"void spinney_predict(const double* row, double* out)"});
  CHECK(c_warnings(Model(forest)).empty());
  set_origin(forest, {.has_offsets = true});
  check_contains(c_warnings(Model(forest)).at(0).message, {"offsets", "raw scores"});
}

}  // namespace test
