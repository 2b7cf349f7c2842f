#pragma once

#include "core/base/communicator.hpp"
#include "core/methods/engine.hpp"
#include "io/sky/model_file.hpp"
#include "io/visibilities/visibility_file.hpp"
#include "pipeline/selection/selection.hpp"
#include "pipeline/statistics.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

class BlockObserver;

SkyModel joined(std::vector<ModelFile> models);

/// Throws if `output` is one of `inputs`, by any path.
void require_distinct(const std::filesystem::path& output, const Paths& inputs);

/// What is known of a job when its output is started.
struct OutputRequest {
  std::vector<std::string> history;  ///< The lines to add.
  const Selection& selection;
  double seconds_per_cell;  ///< Estimated, to predict one row and channel in this process.
};

using StartOutput = std::function<std::unique_ptr<BlockSink>(OutputRequest)>;

struct Outcome {
  Summary summary = {};
  Statistics statistics = {};
  bool output_exists = false;  ///< Before the job.
};

/// Checks the models against the data, streams the blocks to the sink that `start_output` makes,
/// and finishes it. Every rank calls this, and the root's outcome is that of all.
Outcome run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const StartOutput& start_output,
                Communicator& comm = alone(), BlockObserver* observer = nullptr);

}  // namespace skymodel::io
