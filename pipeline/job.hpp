#pragma once

#include "pipeline/checks/warning_log.hpp"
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
  /// For a pass that writes nothing: another reader of the source, for these rows. It throws what
  /// `start` would, so that a refusal does not come after that pass.
  std::function<std::unique_ptr<BlockSource>(const std::vector<IndexRange>&)> read_again = {};
  std::vector<std::string> settings = {};  ///< For the history: what a first pass has fitted.
};

/// Whether something is fitted to the data before they are changed. One process must then do all.
bool has_first_pass(Operation operation, const FileOptions& options);

/// Checks the models against the data, streams the blocks to the output, and finishes it.
/// Every rank calls this, and the root's outcome is that of all.
Outcome run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const JobOutput& output, Ranks& ranks = one_rank(),
                BlockObserver* observer = nullptr);

/// One pass of that, for any operation but `peel`.
Outcome run_pass(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                 const FileOptions& options, const JobOutput& output, Ranks& ranks,
                 BlockObserver* observer, WarningLog& warnings);

}  // namespace skymodel::io
