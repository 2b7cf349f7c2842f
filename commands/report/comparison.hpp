#pragma once

#include "commands/drawing/sky_picture.hpp"
#include "commands/image/stokes_rows.hpp"
#include "cpu/grid/adjoint.hpp"
#include "pipeline/beams/beam_average.hpp"

namespace skymodel::commands {

/// A component, or a pixel of a model image.
struct Marker {
  double l;
  double m;
  double flux;
  std::string name;
};

/// The brightest first, and none that has no flux or is behind the centre's horizon.
std::vector<Marker> brightest_of(const SkyModel& sky, const std::optional<Direction>& centre,
                                 std::size_t most, const io::FluxesOf& fluxes_of);

/// From the phase centre, weighted by flux.
double rms_offset(std::span<const Marker> marks);

/// Dirty images of the data and of the residual, made as the rows go by.
class Comparison {
 public:
  /// Frames the marks as well as the baselines and the memory allow. Throws if nothing fits.
  Comparison(std::span<const Marker> marks, const Coverage& coverage,
             const Observation& observation, std::size_t memory, int threads);

  void add(StokesRows& rows);

  /// As in BlockObserver.
  std::vector<std::span<double>> close_sums();

  /// After that: the pictures of before and after, unless nothing had any weight. The captions
  /// gain the beam.
  std::vector<SkyPicture> finish(std::array<Caption, 2> captions);

  double share_left_out() const { return weight_.share_left_out(); }

 private:
  Framing framing_;
  ImagingPlan plan_;
  GridDesign design_;
  std::array<std::vector<double>, 2> pixels_;
  std::array<std::unique_ptr<cpu::Adjoint>, 2> adjoints_;
  StokesRows::Weight weight_;
  BeamFit beam_;
  Progress progress_;
};

}  // namespace skymodel::commands
