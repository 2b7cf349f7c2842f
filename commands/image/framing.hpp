#pragma once

#include "engine/imaging_plan.hpp"
#include "pipeline/selection/typical_uvw.hpp"

namespace skymodel::commands {

/// A square of pixels, as in FITS: x runs west and y north, and (l, m) is at pixel size / 2.
struct Framing {
  Image image() const;

  /// Turns the sums for some whole rows into Jy/beam, and NaN beyond the horizon.
  void normalise(std::size_t first_row, std::span<double> pixels, double weight) const;

  std::size_t size = 0;
  double scale = 0;  ///< Of a pixel, in direction cosine.
  double l = 0;
  double m = 0;
};

void require_one_field(const io::FileOptions& options, const io::Description& file);

/// Throws unless the field stays still on the sky, with feeds whose Stokes I is plain.
void require_imageable(const io::Selection& selection, const io::Field& field);

/// Extends a grid's reach to a row, unless the pixels are too coarse for its fringes at
/// that share of the highest frequency.
void reach_if_resolved(const ImagingPlan& plan, const Triple& uvw, double share_of_highest,
                       Triple& wavelengths);

/// A sample of the selected baselines, from which a framing is chosen.
class Coverage {
 public:
  /// `uvw` are from typical_uvw(), with the extremes.
  Coverage(const io::Selection& selection, std::vector<Triple> uvw);

  bool empty() const { return lengths_.empty(); }
  /// In wavelengths, over all the channels.
  double shortest() const { return lengths_.front() * band_ratio_; }
  double longest() const { return lengths_.back(); }

  /// Three pixels to the finest fringe.
  double natural_scale() const;
  /// The coarsest that resolves this share of the rows.
  double scale_for(double share) const;

  GridDesign design_for(const ImagingPlan& plan) const;

 private:
  std::vector<Triple> rows_;
  std::vector<double> lengths_;  ///< Of u and v at the highest frequency, ascending and above zero.
  double band_ratio_;
};

}  // namespace skymodel::commands
