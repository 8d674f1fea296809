#include <filesystem>
#include <string>

#include "fuzz/targets.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {

TEST_CASE("the fuzzers' seeds, and all that they have found, pass every target", "[fuzz]") {
  int files = 0;
  for (const std::string folder : {"/fuzz/seeds", "/peers/models", "/compatibility/version1"}) {
    for (const auto& file : std::filesystem::directory_iterator(SPINNEY_TEST_FOLDER + folder)) {
      if (file.path().extension() == ".gz") continue;
      CAPTURE(file.path().string());
      const std::string bytes = read_file(file.path());
      for (const auto target :
           {fuzz::spinney_model, fuzz::lightgbm_model, fuzz::xgboost_model, fuzz::libsvm_rows}) {
        CHECK_NOTHROW(target(bytes));
      }
      ++files;
    }
  }
  CHECK(files > 100);
}

}  // namespace test
