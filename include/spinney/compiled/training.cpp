#ifndef SPINNEY_COMPILED
#error "define SPINNEY_COMPILED for these files, and for every file that includes spinney"
#endif

#include "spinney/cluster/training_peers.ipp"
#include "spinney/fit/booster.ipp"
#include "spinney/fit/cross_validation.ipp"
#include "spinney/fit/data/dataset.ipp"
#include "spinney/fit/folds.ipp"
#include "spinney/fit/intervals.ipp"
#include "spinney/fit/train.ipp"
#include "spinney/loss/catalogue.ipp"
