#pragma once

#include "core/team.hpp"
#include "pictures/intensities.hpp"

namespace skymodel::pictures {

/// This rank's rows of a file, read afresh for each sweep of the grid. The whole team calls each
/// function.
class FileFeed {
 public:
  FileFeed(io::VisibilityFile& file, const io::Selection& selection, std::size_t memory,
           Team& team);

  const Observation& observation() const { return rows_.observation(); }

  /// The leader learns those of every rank, and throws if there are none.
  io::RowFilter find_rows_with_weight();

  /// Returns the weight of the rows.
  Intensities::Weight run(const GridReach& reach,
                          const std::function<void(const WeightedRows&)>& take);

 private:
  /// Calls `loaded` each time that `rows_` has more.
  void read(const std::function<void()>& loaded);

  io::VisibilityFile& file_;
  const io::Selection& selection_;
  Team& team_;
  Intensities rows_;
  std::vector<io::RowSpan> spans_;
};

}  // namespace skymodel::pictures
