// A second file that includes the whole library, which must link with the first.

#include <spinney/spinney.hpp>

spinney::Model load_model(const char* path) { return spinney::Model::load(path); }
