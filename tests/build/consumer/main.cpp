// consumer MODEL: succeeds if this build trains the stored model's bytes, on every instruction set.

#include <exception>
#include <iostream>

#include "format/reference_model.hpp"
#include "support/isas.hpp"

spinney::Model load_model(const char* path);

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const auto stored = load_model(argv[1]).to_bytes();
  int differing = 0;
  for (const spinney::Isa isa : test::supported_isas()) {
    const bool same = test::reference_model({.isa = isa}).to_bytes() == stored;
    std::cout << name(isa) << (same ? ": the same bytes\n" : ": OTHER BYTES\n");
    differing += same ? 0 : 1;
  }
  return differing;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
