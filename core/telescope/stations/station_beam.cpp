#include "core/telescope/stations/station_beam.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/vector3.hpp"

namespace skymodel {
namespace {

std::vector<Triad> apparent_triads(const EarthOrientation::Axes& axes,
                                   const JonesTerm::Request& request) {
  const EarthOrientation earth(axes, request.time);
  const Meridians meridians(axes, request.time);
  std::vector<Triad> triads;
  triads.reserve(request.directions.size());
  for (const Vector3& direction : request.directions) {
    const Vector3 centre = earth.apparent(direction);
    Vector3 east = cross(meridians.north_at(centre), centre);
    // At a pole, any north will do.
    if (dot(east, east) < 1e-24) east = cross({1, 0, 0}, centre);
    east = normalised(east);
    triads.push_back({east, cross(centre, east), centre});
  }
  return triads;
}

void evaluate_to(double tolerance, const StationRequest& request, const JonesTerm::Table& table) {
  static const StationKernelTable& kernels = *station_kernel_tables().front();
  if (tolerance < station_error_in_double) return evaluate_plainly(request, table);
  evaluate_in_vectors(request, table, tolerance, kernels);
}

class StationBeam : public JonesTerm {
 public:
  StationBeam(std::shared_ptr<const StationArray> array, const StationBeamOptions& options)
      : array_(std::move(array)), options_(options) {
    const auto& stations = array_->stations;
    alike_ = std::ranges::count(stations, stations.front()) == std::ssize(stations);
    if (!options_.correction) return;
    StationFactors& undone = options_.correction->factors;
    undone = {undone.array && options.factors.array, undone.element && options.factors.element};
    if (!undone.array && !undone.element) options_.correction.reset();
  }

  Properties properties() const override {
    return {.scalar = !options_.factors.element, .same_for_all_antennas = alike_};
  }

  void evaluate(const Request& request, const Table& table) const override {
    std::vector<std::int32_t> antennas = request.antennas;
    for (std::int32_t& antenna : antennas) {
      if (alike_ || antenna >= std::ssize(array_->stations)) antenna = 0;
    }
    const std::vector<Triad> triads = apparent_triads(options_.axes, request);
    const auto pointing = [&](const std::optional<Pointing>& it) {
      return it ? it->apparent(request.time).centre : Vector3{};
    };
    StationRequest on_ground = {*array_,
                                options_.factors,
                                antennas,
                                request.frequencies,
                                triads,
                                pointing(options_.array_pointing),
                                pointing(options_.tile_pointing)};
    const std::vector<Jones> left = left_factors(on_ground, request);
    on_ground.left = left;
    evaluate_to(request.tolerance, on_ground, table);
  }

 private:
  std::vector<Jones> left_factors(const StationRequest& on_ground, const Request& request) const {
    const std::optional<BeamCorrection>& correction = options_.correction;
    const bool swapped = options_.feeds_swapped && options_.factors.element;
    if (!correction && !swapped) return {};
    const std::size_t frequencies = request.frequencies.size();
    std::vector<Jones> left(request.antennas.size() * frequencies);
    if (correction) {
      const Triad triad =
          pointing_towards(correction->direction, options_.axes).apparent(request.time);
      StationRequest applied = on_ground;
      applied.factors = correction->factors;
      applied.directions = {&triad, 1};
      const std::size_t elements = applied.factors.element ? 4 : 1;
      std::vector<std::complex<double>> values(elements * left.size());
      const Table table(values.data(), {request.antennas.size(), frequencies, elements, 1});
      // An error here would be in every direction, and grows where the beam is weak.
      evaluate_to(std::min(1e-3 * request.tolerance, 1e-10), applied, table);
      for (std::size_t index = 0; index < left.size(); ++index) {
        const Jones undone = inverse(matrix_in(table, index / frequencies, index % frequencies, 0));
        // Where it has no inverse, DP3 leaves zeros.
        left[index] = std::isfinite(std::norm(undone.xx + undone.yy)) ? undone : Jones::scalar(0);
      }
    }
    if (swapped) {
      for (Jones& it : left) it = {it.yx, it.yy, it.xx, it.xy};
    }
    return left;
  }

  std::shared_ptr<const StationArray> array_;
  StationBeamOptions options_;
  bool alike_;
};

}  // namespace

Pointing pointing_towards(const Direction& direction, EarthOrientation::Axes axes) {
  axes.frame = direction.frame;
  return {axes, direction, false};
}

std::shared_ptr<const JonesTerm> station_beam(std::shared_ptr<const StationArray> array,
                                              const StationBeamOptions& options) {
  return std::make_shared<StationBeam>(std::move(array), options);
}

}  // namespace skymodel
