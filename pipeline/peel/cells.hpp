#pragma once

#include "engine/solver/sweeps.hpp"
#include "pipeline/peel/cell_axis.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// How the selected data fall into solution cells, which are numbered [time][frequency].
class Cells {
 public:
  /// Surveys the rows.
  Cells(const Selection& selection, const PeelRequest& request);

  /// Whether a selected row is one that gains are fitted to.
  bool counts(const RowLabel& row) const;

  std::size_t size() const { return times().size() * frequencies().size(); }
  /// In seconds of the Modified Julian Date.
  const CellAxis& times() const { return times_; }
  const CellAxis& frequencies() const { return frequencies_; }

  /// For each cell, its pairs of a channel and a row that counts.
  const std::vector<std::size_t>& sizes() const { return sizes_; }

  const std::vector<solver::Antennas>& baselines() const { return baselines_; }
  std::size_t baseline_of(std::size_t antenna1, std::size_t antenna2) const {
    return places_[antenna1 * antennas_ + antenna2];
  }

 private:
  struct Survey;
  Cells(const Selection& selection, const PeelRequest& request, const Survey& survey);

  const Selection& selection_;
  std::size_t antennas_;
  CellAxis times_;
  CellAxis frequencies_;
  std::vector<std::size_t> sizes_;
  std::vector<solver::Antennas> baselines_;
  std::vector<std::uint32_t> places_;
};

}  // namespace skymodel::io
