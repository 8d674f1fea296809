#pragma once

// A large part of the library declares its functions in NAME.hpp and defines them in NAME.ipp.
// As a rule the header includes the definitions, and they are inline. Under SPINNEY_COMPILED it
// does not, and a program holds them once: from the files in compiled/, or from one file of its own
// that defines SPINNEY_IMPLEMENTATION before it includes the headers that the program uses.

#if defined(SPINNEY_COMPILED) || defined(SPINNEY_IMPLEMENTATION)
#define SPINNEY_OUT_OF_LINE
#define SPINNEY_INLINE
#else
#define SPINNEY_INLINE inline
#endif

#ifdef SPINNEY_IMPLEMENTATION
#undef SPINNEY_COMPILED
#endif

// Loading and saving call functions that are marked cold, which compile in half the time. g++ would
// infer that their callers never run either, and so optimise the user's own loops for size.
#ifdef __clang__
#define SPINNEY_CALLS_COLD [[gnu::noinline]]
#else
#define SPINNEY_CALLS_COLD [[gnu::noipa]]
#endif
