#pragma once

#include "core/engine.hpp"
#include "core/team.hpp"
#include "io/model/model_file.hpp"
#include "io/visibility_file.hpp"
#include "pipeline/selection.hpp"
#include "pipeline/statistics.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

class Witness;

SkyModel joined(std::vector<ModelFile> models);

/// Throws if `output` is one of `inputs`, by any path.
void require_distinct(const std::filesystem::path& output, const Paths& inputs);

/// What is known of a job when its output is started.
struct Prospect {
  std::vector<std::string> history;  ///< The lines to add.
  const Selection& selection;
  double seconds_per_cell;  ///< Estimated, to predict one row and channel in this process.
};

using StartOutput = std::function<std::unique_ptr<BlockSink>(Prospect)>;

struct Outcome {
  Summary summary = {};
  Statistics statistics = {};
  bool output_exists = false;  ///< Before the job.
};

/// Checks the models against the data, streams the blocks to the sink that `start_output` makes,
/// and finishes it. Every member of the team calls this, and the leader's outcome is that of all.
Outcome run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const StartOutput& start_output, Team& team = alone(),
                Witness* witness = nullptr);

}  // namespace skymodel::io
