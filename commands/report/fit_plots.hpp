#pragma once

#include "commands/report/chi_squared.hpp"
#include "commands/report/curves.hpp"
#include "commands/report/delay_spectrum.hpp"
#include "commands/report/uv_coverage.hpp"
#include "commands/report/visibility_points.hpp"
#include "commands/report/waterfall.hpp"

namespace skymodel::commands {

/// The report's plots of visibilities. Each keeps sums in a table that is laid out alike on every
/// rank, so the rows may come in any order, and in strips of channels.
class FitPlots {
 public:
  /// There must be some coverage. `field` is the one for plots against time, `offset` is the
  /// model's typical one from its centre, and `memory` is for each table.
  FitPlots(const io::Selection& selection, const Coverage& coverage, std::size_t field,
           double offset, std::size_t memory);
  FitPlots(const FitPlots&) = delete;
  FitPlots& operator=(const FitPlots&) = delete;

  /// The plots that average many rows take only those that are `sampled`.
  void add(const io::Block& block, const io::BlockChannels& channels, const io::RowGroup& group,
           io::BlockObserver::Model model, const io::RowFilter& sampled);

  /// As BlockObserver::close_sums() gives them.
  std::vector<std::span<double>> sums();

  std::vector<Section> sections() const;

 private:
  const io::Selection& selection_;
  std::size_t field_;
  Census census_;
  StokesRows rows_;
  Curves curves_;
  UvCoverage uv_coverage_;
  ChiSquared chi_squared_;
  std::optional<VisibilityPoints> points_;
  std::optional<Waterfall> waterfall_;
  std::optional<DelaySpectrum> delays_;
};

}  // namespace skymodel::commands
