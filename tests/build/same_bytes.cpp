// same_bytes TESTS: succeeds if, on every instruction set, this build trains the reference model's
// bytes, and the stored models give their stored predictions.

#include <exception>
#include <iostream>

#include "auto/auto_bits.hpp"
#include "compatibility/version3_account.hpp"
#include "io/reference_model.hpp"
#include "loss/survival_bits.hpp"
#include "policy/fast_bits.hpp"
#include "support/files.hpp"
#include "support/isas.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const std::filesystem::path tests = argv[1];
  const auto reference = spinney::Model::load(tests / "io/reference.spinney").to_bytes();
  bool all_same = true;
  for (const spinney::Isa isa : test::supported_isas()) {
    bool same = test::reference_model({.isa = isa}).to_bytes() == reference;
    same &= test::survival_bits() == test::reference_survival_bits;
    same &= test::fast_bits({.isa = isa}) == test::reference_fast_bits;
    same &= test::auto_bits({.isa = isa}) == test::reference_auto_bits;
    for (const auto& [folder, account] : {std::pair{"version1", &version1::account},
                                          {"version2", &version2::account},
                                          {"version3", &version3::account}}) {
      for (const auto& file :
           std::filesystem::directory_iterator(tests / "compatibility" / folder)) {
        if (file.path().extension() != ".spinney") continue;
        same &= account(spinney::Model::load(file.path()).with_isa(isa)) ==
                test::read_file(file.path().string() + ".account");
      }
    }
    std::cout << name(isa) << (same ? ": same  " : ": DIFFERENT  ");
    all_same &= same;
  }
  return all_same ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
