#pragma once

#include "pipeline/job.hpp"

// --model-column: a model that another program has predicted into a Measurement Set.

namespace skymodel::io {

/// Throws if the other options do not go with it.
void check_model_column(Operation operation, const std::filesystem::path& input,
                        const Paths& models, const FileOptions& options);

/// As run_pass(), in one process, for a source that gives Block::model.
Outcome run_column_pass(Operation operation, BlockSource& source, const FileOptions& options,
                        const JobOutput& output, BlockObserver* observer, WarningLog& warnings);

}  // namespace skymodel::io
