#ifndef SPINNEY_COMPILED
#error "define SPINNEY_COMPILED for these files, and for every file that includes spinney"
#endif

#include "spinney/derive/derived_dataset.ipp"
#include "spinney/portfolio/auto_train.ipp"
