#pragma once

#include "core/methods/grid/sky_box.hpp"
#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {

/// Sees each block while a model is applied, and changes nothing.
class BlockObserver {
 public:
  /// [row of the group][selected channel][correlation]
  using Model = std::variant<const std::complex<float>*, const std::complex<double>*>;

  virtual ~BlockObserver() = default;

  /// The arguments outlive the call of finish(), apart from `uvw`, a sample of the selected rows.
  /// A job that starts again calls this again.
  virtual void start(const Selection& selection, const SkyModel& sky, std::vector<Triple> uvw) = 0;

  /// The block still has the data as they were read.
  virtual void see(const Block& block, const BlockChannels& channels, const RowGroup& group,
                   Model model) = 0;

  /// The file of the gains that `peel` has found, which lasts only for the call.
  virtual void see_gains(const std::filesystem::path& /*h5parm*/) {}

  /// Ends its sums over the rows, and gives them, so that those of other rows can be added.
  virtual std::vector<std::span<double>> close_sums() = 0;

  virtual void finish() = 0;
};

}  // namespace skymodel::io
