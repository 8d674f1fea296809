// Catch2 3 brings its own main.
#if SPINNEY_CATCH_MAJOR < 3
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif
