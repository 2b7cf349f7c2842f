#pragma once

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::cli {

/// Runs a command of skymodel or skymodel-mpi. Every rank calls this, and the root gets the report.
/// The caller has set the callback for progress.
Report run(Arguments arguments, Console& console, io::Ranks& ranks = io::one_rank());

}  // namespace skymodel::cli
