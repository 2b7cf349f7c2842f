#pragma once

#include "commands/image/intensities.hpp"

namespace skymodel::pictures {

/// Some rows of a file, read afresh for each sweep of the grid.
class FileFeed {
 public:
  FileFeed(io::VisibilityFile& file, const io::Selection& selection, std::vector<IndexRange> spans);

  const Observation& observation() const { return rows_.observation(); }

  /// Gives their numbers in the file.
  void visit_rows_with_weight(const std::function<void(std::size_t)>& visit);

  /// Returns the weight of the rows.
  Intensities::Weight run(const GridReach& reach,
                          const std::function<void(const WeightedRows&)>& take);

 private:
  /// Calls `loaded` each time that `rows_` has more.
  void read(const std::function<void()>& loaded);

  io::VisibilityFile& file_;
  const io::Selection& selection_;
  Intensities rows_;
  std::vector<IndexRange> spans_;
};

}  // namespace skymodel::pictures
