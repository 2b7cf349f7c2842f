#pragma once

#include "pipeline/peel/direction_models.hpp"
#include "pipeline/peel/open_cells.hpp"

namespace skymodel::io {

/// Predicts each block's directions, and adds them and the data to the sums of their cells.
class BlockReducer {
 public:
  BlockReducer(const Selection& selection, const FileOptions& options, const Cells& cells,
               const solver::Layout& layout, DirectionModels& models, OpenCells& open);

  /// It flags the samples that are outside the uv range.
  void reduce(Block& block);

 private:
  /// Adjacent channels of a block that lie in one cell.
  struct Segment {
    std::size_t in_block;
    std::size_t in_setup;  ///< Among the selected ones.
    std::size_t count;
    std::size_t cell;  ///< Along the frequencies.
    solver::CellSums* sums = nullptr;
  };

  std::vector<Segment> segments_of(const Block& block, const BlockChannels& channels) const;
  void flag_outside_range(Block& block, std::span<const std::size_t> rows) const;
  void reduce_rows(const Block& block, const RowGroup& group, std::size_t first_cell,
                   std::vector<Segment> segments);
  template <typename Real>
  void add_rows(const Block& block, const RowGroup& group, std::span<const Segment> segments);

  const Selection& selection_;
  const Cells& cells_;
  const solver::Layout& layout_;
  DirectionModels& models_;
  OpenCells& open_;
  std::optional<UvRange> uv_range_;
  std::size_t model_bytes_;
  RowChoice row_choice_;
  std::vector<std::vector<double>> scratch_;  ///< For each thread.
};

}  // namespace skymodel::io
