#pragma once

// A large part of the library declares its functions in NAME.hpp and defines them in NAME.ipp.
// As a rule the header includes the definitions, and they are inline. Under SPINNEY_COMPILED it
// does not, and the files in compiled/ hold them once for a whole program.

#ifdef SPINNEY_COMPILED
#define SPINNEY_INLINE
#else
#define SPINNEY_INLINE inline
#endif
