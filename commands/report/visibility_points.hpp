#pragma once

#include "commands/image/stokes_rows.hpp"
#include "commands/report/census.hpp"
#include "commands/report/section.hpp"

namespace skymodel::commands {

/// For a small array: Stokes I of the data and of the model, on every baseline at some times. Each
/// is a mean over the channels near the middle of the band.
class VisibilityPoints {
 public:
  static bool suits(const Census& census);

  /// On the longest baseline, the model typically lies so many `fringes` from the phase centre.
  VisibilityPoints(const Census& census, const Observation& observation, double fringes,
                   std::size_t memory);

  bool wants(double time) const { return place_of(time).has_value(); }
  /// `rows` are those of the block that it wants.
  void add(const io::Block& block, const StokesRows& rows);
  std::span<double> sums();

  /// Amplitudes and phases, and then closure phases if there are triangles.
  std::vector<Section> sections(const std::vector<std::string>& names,
                                const std::string& unit) const;

 private:
  /// Weighted sums.
  struct Mean {
    double weight = 0;
    double length = 0;
    std::array<std::complex<double>, 2> values = {};  ///< Of the data and the model.
  };
  struct Triangle;

  std::optional<std::size_t> place_of(double time) const;
  Section against_length(const std::string& unit) const;
  Triangle triangle_of(std::size_t a, std::size_t b, std::size_t c) const;
  Section closure_phases(const std::vector<std::string>& names) const;

  const Census& census_;
  std::vector<double> times_;
  double lowest_ = INFINITY;  ///< Of the channels that count.
  double highest_ = 0;
  std::vector<Mean> means_;  ///< [time][pair]
};

}  // namespace skymodel::commands
