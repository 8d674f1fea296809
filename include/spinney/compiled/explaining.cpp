#ifndef SPINNEY_COMPILED
#error "define SPINNEY_COMPILED for these files, and for every file that includes spinney"
#endif

#include "spinney/explain/audit.ipp"
#include "spinney/explain/decision_tree.ipp"
#include "spinney/explain/draw_tree.ipp"
#include "spinney/explain/partial_dependence.ipp"
#include "spinney/explain/permutation.ipp"
#include "spinney/explain/questions.ipp"
#include "spinney/explain/report.ipp"
