#pragma once

#include "pipeline/job.hpp"

namespace skymodel::io {

/// Throws if `output` is one of `inputs`, by any path.
void require_distinct(const std::filesystem::path& output, const Paths& inputs);

/// Throws if the options are wrong, whatever the input holds but for its format.
void check_options(Operation operation, const std::filesystem::path& input, const Paths& models,
                   const FileOptions& options);

/// The root reads them, and everyone gets them.
std::vector<ModelFile> read_at_root(Ranks& ranks, const Paths& models, const FileOptions& options);

/// Subtracts, adds or predicts, for one input. The models are read only when the input has been
/// opened, so that a wrong one is refused at once, and not at all if they are `already_read`.
Outcome apply(Operation operation, const std::filesystem::path& input, const Paths& models,
              const FileOptions& options, Ranks& ranks = one_rank(),
              BlockObserver* observer = nullptr,
              const std::vector<ModelFile>* already_read = nullptr);

}  // namespace skymodel::io
