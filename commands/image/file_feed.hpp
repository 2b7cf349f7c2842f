#pragma once

#include "commands/image/intensities.hpp"
#include "core/base/communicator.hpp"

namespace skymodel::pictures {

/// This rank's rows of a file, read afresh for each sweep of the grid. Every rank calls each
/// function.
class FileFeed {
 public:
  FileFeed(io::VisibilityFile& file, const io::Selection& selection, std::size_t memory,
           Communicator& comm);

  const Observation& observation() const { return rows_.observation(); }

  /// The root learns those of every rank, and throws if there are none.
  io::RowFilter find_rows_with_weight();

  /// Returns the weight of the rows.
  Intensities::Weight run(const GridReach& reach,
                          const std::function<void(const WeightedRows&)>& take);

 private:
  /// Calls `loaded` each time that `rows_` has more.
  void read(const std::function<void()>& loaded);

  io::VisibilityFile& file_;
  const io::Selection& selection_;
  Communicator& comm_;
  Intensities rows_;
  std::vector<IndexRange> spans_;
};

}  // namespace skymodel::pictures
