#pragma once

#include "core/engine.hpp"
#include "io/model/model_file.hpp"
#include "io/visibility_file.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

SkyModel joined(std::vector<ModelFile> models);

/// Throws if `output` is one of `inputs`, by any path.
void require_distinct(const std::filesystem::path& output, const Paths& inputs);

/// Takes the lines for the output's history.
using StartOutput = std::function<std::unique_ptr<BlockSink>(std::vector<std::string>)>;

/// Checks the models against the data, streams the blocks to the sink that `start_output` makes,
/// and finishes it.
Summary run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const StartOutput& start_output);

}  // namespace skymodel::io
