#pragma once

#include "pipeline/job.hpp"

namespace skymodel::io {

/// Throws if the options of `peel` are wrong, or are given to another operation.
void check_peel_options(Operation operation, const std::filesystem::path& input,
                        const Paths& models, const FileOptions& options);

/// Solves for the gains and writes them to an H5parm. It then subtracts as --gains does with that
/// file, which therefore holds exactly the gains that were subtracted.
Outcome run_peel(BlockSource& source, std::vector<ModelFile> models, const FileOptions& options,
                 const JobOutput& output, BlockObserver* observer, WarningLog& warnings);

}  // namespace skymodel::io
