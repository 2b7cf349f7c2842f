#pragma once

#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {

/// Looks on while a model is applied, and changes nothing. Each member of a team has its own.
class BlockObserver {
 public:
  /// [row of the group][selected channel][correlation]
  using Model = std::variant<const std::complex<float>*, const std::complex<double>*>;

  virtual ~BlockObserver() = default;

  /// The arguments outlive the call of finish().
  virtual void start(const Selection& selection, const SkyModel& sky, Communicator& comm) = 0;

  /// The block still has the data as they were read.
  virtual void see(const Block& block, const BlockChannels& channels, const RowGroup& group,
                   Model model) = 0;

  virtual void finish(Communicator& comm) = 0;
};

}  // namespace skymodel::io
