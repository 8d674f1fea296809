#ifndef SPINNEY_COMPILED
#error "define SPINNEY_COMPILED for these files, and for every file that includes spinney"
#endif

#include "spinney/fit/auto/auto_train.ipp"
#include "spinney/fit/derive/derived_dataset.ipp"
#include "spinney/fit/refit.ipp"
