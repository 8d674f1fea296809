#pragma once

// The whole library. A program that only predicts needs just <spinney/model.hpp>.

#include "spinney/boost/booster.hpp"
#include "spinney/boost/train.hpp"
#include "spinney/data/dataset.hpp"
#include "spinney/grow/leaf_solver.hpp"
#include "spinney/grow/split_finder.hpp"
#include "spinney/loss/binary_log_loss.hpp"
#include "spinney/loss/softmax.hpp"
#include "spinney/loss/squared_error.hpp"
#include "spinney/metric/accuracy.hpp"
#include "spinney/metric/auc.hpp"
#include "spinney/metric/log_loss.hpp"
#include "spinney/metric/metric.hpp"
#include "spinney/metric/rmse.hpp"
#include "spinney/model.hpp"
