#pragma once

#include "engine/solver/solve.hpp"
#include "pipeline/peel/cells.hpp"
#include "pipeline/peel/starting_gains.hpp"

namespace skymodel::io {

/// Writes each cell's solution to an H5parm as it comes, and keeps the figures for the summary.
class Solutions {
 public:
  /// `start` may be null.
  Solutions(const std::filesystem::path& path, const Selection& selection,
            const FileOptions& options, const Cells& cells, const solver::Layout& layout,
            const std::vector<GainDirection>& directions, const StartingGains* start);

  solver::Unknowns start_of(std::size_t cell) const;
  void take(std::size_t cell, const solver::Solution& solution);

  /// These three are for when every cell has been taken.
  Warnings warnings() const;
  double unknowns() const { return unknowns_; }
  PeelSummary finish();

 private:
  void write(std::size_t cell, const solver::Solution& solution);

  const Cells& cells_;
  const solver::Layout& layout_;
  const StartingGains* start_;
  std::size_t antennas_;
  std::vector<std::int32_t> used_antennas_;
  bool swapped_;  ///< The file's first feed is the solver's second.
  H5parmWriter writer_;
  PeelSummary summary_;
  std::vector<solver::Solution::Powers> powers_;
  std::vector<std::size_t> cells_restrained_;  ///< For each direction.
  std::size_t underdetermined_ = 0;
  std::size_t not_converged_ = 0;
  std::size_t feeds_left_out_ = 0;
  std::size_t antennas_out_of_range_ = 0;
  double unknowns_ = 0;
  double samples_ = 0;
};

}  // namespace skymodel::io
