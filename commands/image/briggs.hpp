#pragma once

#include "commands/image/framing.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::commands {

/// Briggs's robust weights (1995, thesis, New Mexico Tech), on the cells that WSClean uses: those
/// of the image's own transform, over the half of the plane where v is positive.
class BriggsWeights {
 public:
  /// A `robust` of minus infinity gives uniform weights.
  BriggsWeights(const Framing& framing, double robust);

  static std::size_t bytes_for(const Framing& framing);

  /// First give it every sample, with u and v in wavelengths.
  void add(double u, double v, double weight) { cells_[cell_of(u, v)] += weight; }
  /// Then every rank calls this.
  void finish(io::Ranks& ranks);
  /// After that: the factor on a sample's own weight.
  double factor(double u, double v) const { return cells_[cell_of(u, v)]; }

 private:
  std::size_t cell_of(double u, double v) const;

  Framing framing_;
  double robust_;
  std::vector<double> cells_;
};

}  // namespace skymodel::commands
