#pragma once

// The whole library. A program that only predicts needs just <spinney/model.hpp>, and one that
// explains no model just <spinney/train.hpp>.

#include "spinney/explain/audit.hpp"
#include "spinney/explain/decision_tree.hpp"
#include "spinney/explain/draw_tree.hpp"
#include "spinney/explain/importance.hpp"
#include "spinney/explain/partial_dependence.hpp"
#include "spinney/explain/permutation.hpp"
#include "spinney/explain/questions.hpp"
#include "spinney/explain/report.hpp"
#include "spinney/explain/shap.hpp"
#include "spinney/fit/auto/auto_train.hpp"
#include "spinney/fit/derive/derived_dataset.hpp"
#include "spinney/fit/intervals.hpp"
#include "spinney/fit/refit.hpp"
#include "spinney/loss/aft.hpp"
#include "spinney/loss/catalogue.hpp"
#include "spinney/loss/cox.hpp"
#include "spinney/loss/quantiles.hpp"
#include "spinney/metric/concordance.hpp"
#include "spinney/metric/f1.hpp"
#include "spinney/metric/r_squared.hpp"
#include "spinney/policy/set_option.hpp"
#include "spinney/train.hpp"
