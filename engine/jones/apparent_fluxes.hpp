#pragma once

#include <functional>
#include <span>

#include "core/base/index_range.hpp"
#include "core/sky/sources.hpp"
#include "core/telescope/jones.hpp"

namespace skymodel {

/// Sources or pixels, as a Jones term meets them.
struct SkyPoints {
  /// Both must outlive the result.
  static SkyPoints of(const Sources& sources, std::span<const std::uint32_t> members,
                      const Observation& observation);
  /// Pixels are counted along the rows.
  static SkyPoints of(const Image& image, std::span<const std::uint32_t> pixels,
                      const Observation& observation);

  /// At most so many, evenly spread. These must outlive the result.
  SkyPoints sample(std::size_t most) const;

  std::size_t count;
  std::function<std::array<double, 3>(std::size_t)> direction;
  /// At a frequency within the point's band.
  std::function<Stokes(std::size_t, const Channel&)> flux;
};

/// A Jones term at one time.
struct TermAtTime {
  /// Valid until the buffer is used again.
  JonesTerm::Table evaluate(const SkyPoints& points, IndexRange some,
                            std::span<const Channel> nodes, double tolerance,
                            JonesBuffer& buffer) const;
  [[noreturn]] void fail_as_not_finite() const;

  const JonesTerm& term;
  double time;
  std::vector<std::int32_t> antennas;
};

/// The Stokes parameters of J_p B J_q^H, at a node of a table. p and q are among its antennas.
std::array<std::complex<double>, 4> apparent_flux(const JonesTerm::Table& table, std::size_t p,
                                                  std::size_t q, std::size_t node,
                                                  std::size_t direction, const Stokes& flux);

/// How bright some points appear on a run of channels, going by its ends and a few of the antennas.
/// That is the scale of the accuracy contract.
class ApparentFluxes {
 public:
  ApparentFluxes(const TermAtTime& term, const SkyPoints& points, const Channel& lowest,
                 const Channel& highest, int threads);

  /// What the term may be asked for. Its errors then use an eighth of the accuracy.
  double tolerance(double accuracy) const;

  /// How far a point's flux may be out if they all are, with a share of the accuracy. Errors within
  /// a share of each flux are at most that of the visibilities; beyond that, they may add in step.
  double allowed(std::size_t point, double accuracy, double share) const;

  /// For the same points, on rows that are up to so many wavelengths long.
  bool float_suffices(double accuracy, const SkyPoints& points, double wavelengths) const;

  /// The most that float may sum at once. Equal addends round the same way time after time.
  std::size_t most_in_float() const;

  double size(std::size_t point) const { return std::abs(points_[point].size); }

  double spread = INFINITY;  ///< The root-sum-square, at the fainter end.
  double sum = 0;            ///< Of each point's greater flux.

 private:
  struct Seen {
    std::array<double, 2> at_ends = {};
    double size = 0;   ///< The greater of those, with the sign of Stokes I.
    double slope = 0;  ///< How far the flux moves with an error in the term.
  };

  std::vector<Seen> points_;
  double evenness_ = 1;  ///< `spread`, over the same for the points' sizes.
  double slope_ = 0;     ///< The root-sum-square.
  double negative_ = 0;  ///< The part of `sum`.
};

}  // namespace skymodel
