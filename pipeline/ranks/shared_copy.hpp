#pragma once

#include "core/base/communicator.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// Throws on a rank that finds other files at these paths than the root does, or none.
void require_shared(Communicator& comm, const Paths& paths);

/// Everyone opens the file, the root first, and under its lock. Throws if they differ on it.
std::unique_ptr<VisibilityFile> open_together(Communicator& comm, const std::filesystem::path& path,
                                              const OpenOptions& options);

struct CopyOrder {
  const Destination& destination;
  const std::vector<std::string>& history;
  std::size_t memory;
  const Selection& selection;
  double seconds_per_cell;
};

/// VisibilityFile::start_copy() for a team. `file` then reads this rank's rows only. Everyone
/// writes and flushes, and the root alone finishes.
std::unique_ptr<BlockSink> start_copy_together(Communicator& comm, VisibilityFile& file,
                                               const CopyOrder& order);

}  // namespace skymodel::io
