#pragma once

#include "pipeline/destination.hpp"
#include "pipeline/job.hpp"

namespace skymodel::io {

/// Throws if the options are wrong, whatever the input holds but for its format.
void check_options(Operation operation, const std::filesystem::path& input, const Paths& models,
                   const FileOptions& options);

/// The root reads them, and everyone gets them.
std::vector<ModelFile> read_at_root(Ranks& ranks, const Paths& models, const FileOptions& options);

/// What a list of inputs gives the job for each.
struct ListMember {
  const std::vector<ModelFile>& models;
  /// The job only explains, but a real one follows. So it throws where that would fail.
  bool rehearsal = false;
};

/// Does an operation, for one input. The models are read only when the input has been
/// opened, so that a wrong one is refused at once, and not at all for a `member` of a list.
Outcome apply(Operation operation, const std::filesystem::path& input, const Paths& models,
              const FileOptions& options, Ranks& ranks = one_rank(),
              BlockObserver* observer = nullptr, const ListMember* member = nullptr);

}  // namespace skymodel::io
