#pragma once

#include "pipeline/ranks.hpp"

namespace skymodel::io {

class BlockObserver;

using StartOutput = std::function<std::unique_ptr<BlockSink>(OutputRequest)>;

/// Checks the models against the data, streams the blocks to the sink that `start_output` makes,
/// and finishes it. Every rank calls this, and the root's outcome is that of all.
Outcome run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const StartOutput& start_output,
                Ranks& ranks = one_rank(), BlockObserver* observer = nullptr);

}  // namespace skymodel::io
