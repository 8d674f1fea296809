#pragma once

// The flags that name features or classes, as the library's options.

#include <span>
#include <spinney/table/schema.hpp>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/data_file.hpp"

namespace cli {

/// A feature for each COLUMN=LOWEST,...,HIGHEST of --order.
std::vector<spinney::Feature> ordered_features(std::span<const std::string> orders);

/// The arguments' options, with their constraints, class weights and decay.
spinney::TrainOptions named_options(const LearnArguments& arguments, const DataFile& file,
                                    const spinney::Schema& schema);

}  // namespace cli
