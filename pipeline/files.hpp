#pragma once

#include "pipeline/job.hpp"

namespace skymodel::io {

/// Throws if the options are wrong, whatever the input holds but for its format.
void check_options(Operation operation, const std::filesystem::path& input, const Paths& models,
                   const FileOptions& options);

/// The root reads them, and everyone gets them.
std::vector<ModelFile> read_together(Communicator& comm, const Paths& models,
                                     const FileOptions& options);

using ReadModels = std::function<std::vector<ModelFile>()>;

/// Subtracts, adds or predicts, once the options have been checked. `read_models` is called when
/// the input has been opened, so that a wrong one is refused before a large model is read.
Outcome apply(Operation operation, const std::filesystem::path& input, const Paths& models,
              const ReadModels& read_models, const FileOptions& options, Communicator& comm,
              BlockObserver* observer = nullptr);

/// The whole command, for one input.
Summary apply(Operation operation, const std::filesystem::path& input, const Paths& models,
              const FileOptions& options, Communicator& comm, BlockObserver* observer = nullptr);

}  // namespace skymodel::io
