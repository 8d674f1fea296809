#pragma once

// What the code in the README and the docs takes as given.

#include <cmath>
#include <iostream>
#include <span>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

extern const Eigen::MatrixXd X, X_test;
extern const Eigen::VectorXd y, y_test, w, ages, claims, years, relevance;
extern const std::vector<std::string> cities, files, query_ids, species;
extern const std::span<const float> row;
extern const std::span<double> out;
extern const spinney::Dataset data, held_out;
extern const spinney::Model model;
extern const spinney::Fit fit;

Eigen::MatrixXd read_matrix(const std::string& file);
