#pragma once

#include "core/team.hpp"
#include "pipeline/selection.hpp"

namespace skymodel::io {

/// Throws on a rank that finds other files at these paths than the leader does, or none.
void require_shared(Team& team, const Paths& paths);

/// Everyone opens the file, the leader first, and under its lock. Throws if they differ on it.
std::unique_ptr<VisibilityFile> open_together(Team& team, const std::filesystem::path& path,
                                              const OpenOptions& options);

struct CopyOrder {
  const Destination& destination;
  const std::vector<std::string>& history;
  std::size_t memory;
  const Selection& selection;
  double seconds_per_cell;
};

/// VisibilityFile::start_copy() for a team. `file` then reads this rank's rows only. Everyone
/// writes and flushes, and the leader alone finishes.
std::unique_ptr<BlockSink> start_copy_together(Team& team, VisibilityFile& file,
                                               const CopyOrder& order);

}  // namespace skymodel::io
