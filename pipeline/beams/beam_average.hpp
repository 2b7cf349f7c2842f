#pragma once

#include <functional>
#include <span>

#include "io/sky/model_file.hpp"
#include "pipeline/horizon/verticals.hpp"

namespace skymodel::io {

/// The power of a Jones term at one frequency, as a mean over the selected rows' times and
/// antennas. It is what an unpolarised component's flux is multiplied by.
class BeamAverage {
 public:
  /// Of the selection's beam at the middle of its band, and zero below its horizon.
  static BeamAverage of_beam(const Selection& selection, int threads);

  using TermOf = std::function<std::shared_ptr<const JonesTerm>(const Field&)>;
  BeamAverage(const Selection& selection, const TermOf& term_of, double frequency,
              std::optional<double> horizon, int threads);

  std::vector<double> powers_at(std::span<const Component> components) const;
  /// Multiplies their fluxes by the power, at all frequencies alike.
  void attenuate(std::span<Component> components) const;

 private:
  /// Rows of one field that are near enough in time to count as one.
  struct Snapshot {
    const Field* field = nullptr;
    std::shared_ptr<const JonesTerm> term;
    double time = 0;
    double share = 0;  ///< Of the rows.
    std::vector<std::int32_t> antennas;
    std::vector<Vector3> zeniths;  ///< Of those, if there is a horizon.
  };

  void survey(const Selection& selection, const TermOf& term_of);
  void add_powers(std::span<const Component> components, std::span<double> powers) const;
  bool sees(const Snapshot& snapshot, std::size_t antenna, const Vector3& direction) const;

  GeodeticPosition site_;
  double frequency_;
  std::optional<double> horizon_sine_;
  int threads_;
  std::vector<Snapshot> snapshots_;
};

using FluxesOf = std::function<std::vector<double>(std::span<const Component>)>;

/// Gives Stokes I at the middle of the band, times the power of the selection's beam if it has one.
FluxesOf apparent_fluxes_in(const Selection& selection, int threads);

/// Passes copies of the components and pixels, some at a time.
void visit_in_batches(const SkyModel& sky, const std::function<void(std::span<Component>)>& take);

/// Stokes I of what lies beyond the end of the beam's fit or file at the highest frequency, in all
/// the selected rows.
double flux_beyond_beam(std::span<const ModelFile> models, const Selection& selection, int threads,
                        const Warn& warn);

}  // namespace skymodel::io
