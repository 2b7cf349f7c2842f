#pragma once

#include "core/sky/pixel_frame.hpp"

namespace skymodel {

/// An image as the grid method takes it, on the channels within its band. As in an Expansion, each
/// Stokes plane at each node is a layer of flat pixels.
struct ImageSky : PreparedObservation {
  ImageSky(Image pixels, const Observation& observation, Smearing smearing, double accuracy);

  bool empty() const { return used_channels.empty(); }
  bool in_band(const Channel& channel) const {
    return channel.frequency >= image.band_start && channel.frequency < image.band_end;
  }

  /// The sum of the pixels in Stokes I. 0 outside the band.
  double intensity_at(double frequency) const;

  int rank() const { return static_cast<int>(nodes.size()); }
  /// A layer's pixels are these, as the coefficients of a polynomial at its node.
  const std::vector<Image::Pixels>& coefficients_of(int layer) const;

  /// For channels that are all in the band.
  Layering layering(std::size_t first, std::size_t count) const;

  Image image;
  std::size_t points = 0;
  /// The channels in the band. None, if the image adds nothing to any correlation.
  std::vector<Channel> used_channels;
  std::optional<PixelFrame> frame;
  std::vector<double> nodes;  ///< Values of the image's t.
  ErrorBudget budget;

 private:
  double t_of(const Channel& channel) const;

  double middle_t_ = 0;
  double half_t_ = 0;
  std::array<std::vector<double>, 4> totals_;  ///< Of each coefficient's pixels.
};

}  // namespace skymodel
