#ifndef SPINNEY_COMPILED
#error "define SPINNEY_COMPILED for these files, and for every file that includes spinney"
#endif

#include "spinney/explain/shap.ipp"
#include "spinney/model.ipp"
#include "spinney/table/columns.ipp"
