#pragma once

#include "pipeline/history/results.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::io {

class BlockObserver;

using StartOutput = std::function<std::unique_ptr<BlockSink>(OutputRequest)>;

struct JobOutput {
  StartOutput start = {};
  /// For `explain`: throws what `start` would, and writes nothing. With this, the job warns of all
  /// that would stop a real one.
  std::function<void()> check = {};
  /// For `skip_done`: whether the result with these entries exists.
  std::function<bool(const History&, const Selection&)> is_done = {};
  std::function<Warnings(const Selection&)> warnings = {};
};

/// Checks the models against the data, streams the blocks to the output, and finishes it.
/// Every rank calls this, and the root's outcome is that of all.
Outcome run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const JobOutput& output, Ranks& ranks = one_rank(),
                BlockObserver* observer = nullptr);

}  // namespace skymodel::io
