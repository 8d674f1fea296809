#pragma once

// Another name for <spinney/any_model.hpp>, which reads XGBoost's models.

#include "spinney/any_model.hpp"
