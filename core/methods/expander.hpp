#pragma once

#include <array>
#include <span>

#include "core/methods/expansion.hpp"

namespace skymodel {

/// Measures how smooth each spectrum is on a run of channels, and then finds the nodes for any of
/// the sources. A quarter of the error budget goes on the nodes, and a quarter on uneven channels.
class Expander {
 public:
  /// The sources `apart`, which must ascend, are not measured. The arguments must outlive this.
  Expander(const Sources& sources, const ChannelRun& run, const ErrorBudget& budget,
           const SourceIndices& apart = {});

  /// The points and Gaussians whose spectra are smooth enough. Like every list here, it ascends.
  const SourceIndices& smooth() const { return smooth_; }
  /// Those that only the direct sum can take. Sources whose bands exclude the run are in neither.
  const SourceIndices& rest() const { return rest_; }

  /// Sorts some smooth sources by shape and by kind of spectrum.
  std::vector<SourceIndices> groups_of(const SourceIndices& members) const;

  /// Whether the same nodes suit them all, as they do any one group.
  bool can_expand(const SourceIndices& members) const;
  Expansion expand(SourceIndices members) const;

  /// What a smooth source's spectrum would need among others like it.
  int nodes_needed(std::uint32_t source) const;

  /// Amplitudes are sampled at this many frequencies, of which the last few show whether that does.
  static constexpr int most_samples = 28;
  /// Bounds on the sizes of Chebyshev coefficients.
  using Decay = std::array<double, most_samples>;

 private:
  enum class Curve : std::uint8_t { flat, polynomial, other };

  struct Measured {
    double size = 0;
    std::size_t place = 0;  ///< Of its decay, among those of its curve.
    Curve curve = Curve::flat;
    bool gaussian = false;
  };

  /// How one kind of curve is sampled, and the decays that were found, relative to each size.
  struct Sampling {
    Chebyshev chebyshev;
    std::vector<Channel> channels;
    std::vector<float> decays = {};
  };

  bool measure(std::uint32_t source);
  std::span<const float> decay_of(const Measured& source) const;
  Decay with_tapers(Decay decay, const Expansion& group) const;
  void allow_for_widths(Expansion& group, double tolerance) const;
  void set_limits(Expansion& group) const;

  const Sources& sources_;
  const ChannelRun& run_;
  double tolerance_;
  double mean_size_;
  std::vector<Sampling> samplings_;  ///< For each curve.
  std::vector<Measured> measured_;   ///< For each source.
  SourceIndices smooth_;
  SourceIndices rest_;
};

}  // namespace skymodel
