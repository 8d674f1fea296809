#pragma once

#include <memory>
#include <spinney/base/parallel/execution.hpp>

namespace cli {

/// Returns the exit status. With a cluster, every rank calls it, and the one command is `train`.
int run_program(int argc, char** argv, const std::shared_ptr<spinney::Cluster>& cluster = {});

}  // namespace cli
