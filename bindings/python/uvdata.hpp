#pragma once

#include "pipeline/job.hpp"

namespace skymodel::python {

/// A pyuvdata object. Its header comes as a UVH5 file without samples, so that it means just what
/// the whole file would.
struct Uvdata {
  std::filesystem::path header;
  decltype(VisibilityBlock::data) data;
  View<std::uint8_t, 3> flags;  ///< These two are changed only by `divide`.
  View<float, 3> weights;
};

/// Changes the data, and gives the lines for their history.
io::Outcome apply_to(const Uvdata& uvdata, Operation operation, std::vector<io::ModelFile> models,
                     const io::FileOptions& options, io::BlockObserver* observer,
                     std::vector<std::string>& history);

}  // namespace skymodel::python
