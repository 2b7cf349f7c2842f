#include "commands/image/synthesised_beam.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "commands/drawing/ticks.hpp"
#include "core/base/units.hpp"
#include "core/base/vector3.hpp"

namespace skymodel::commands {
namespace {

constexpr std::size_t sectors = 60;
constexpr std::size_t rings_in_an_octave = 8;
constexpr std::size_t rings = 16 * rings_in_an_octave;
constexpr double lobe_edge = 0.35;

/// A cell's share of the weight, and its mean place in radians of phase for each radian of sky.
struct UvCell {
  double share;
  double u;
  double v;
};

struct LobePoint {
  Vector3 squares;  ///< ll, 2lm and mm
  double value;
  double area;
};

double psf_at(const std::vector<UvCell>& cells, double l, double m) {
  double sum = 0;
  for (const UvCell& cell : cells) sum += cell.share * std::cos(cell.u * l + cell.v * m);
  return sum;
}

/// Follows rays out from the peak, until they reach the edge or start to climb a sidelobe. A climb
/// above half power is only a ripple, as on the wide lobe of an array with a dense core. The rays
/// are spread evenly after a shear that makes the peak round, so a thin beam is sampled as well as
/// any.
std::vector<LobePoint> main_lobe(const std::vector<UvCell>& cells) {
  Vector3 moments = {};
  for (const auto [share, u, v] : cells) moments = plus(moments, share, {u * u, u * v, v * v});
  const auto [uu, uv, vv] = moments;
  const double determinant = uu * vv - uv * uv;
  if (!(determinant > 1e-10 * (uu + vv) * (uu + vv))) return {};

  constexpr int rays = 24;
  constexpr double growth = 1.04;
  std::vector<LobePoint> lobe;
  for (int ray = 0; ray < rays; ++ray) {
    const double angle = pi * (ray + 0.5) / rays;
    const double m = std::sin(angle) * std::sqrt(uu / determinant);
    const double l = std::cos(angle) / std::sqrt(uu) - m * uv / uu;
    // Staggered, so that together they find the edge more finely than any one does.
    double radius = 0.2 * std::pow(growth, ray * 7 % rays / double{rays});
    double last = 1;
    while (true) {
      const double value = psf_at(cells, radius * l, radius * m);
      if (value < lobe_edge || (last < 0.5 && value > last)) break;
      last = value;
      if (radius > 1e5) return {};
      lobe.push_back(
          {plus({}, radius * radius, {l * l, 2 * l * m, m * m}), value, radius * radius});
      radius *= growth;
    }
  }
  return lobe;
}

/// The least-squares a, b and c of exp(-(a ll + 2b lm + c mm)), by Gauss-Newton steps. The first
/// is about the points' own values.
Vector3 gaussian_through(const std::vector<LobePoint>& lobe) {
  Vector3 form = {};
  for (int step = 0; step < 10; ++step) {
    std::array<Vector3, 3> normal = {};
    Vector3 right = {};
    for (const auto& [squares, value, area] : lobe) {
      const double exponent = step == 0 ? -std::log(value) : dot(form, squares);
      const double gaussian = std::exp(-exponent);
      const double weight = area * gaussian * gaussian;
      for (std::size_t row = 0; row < 3; ++row)
        normal[row] = plus(normal[row], weight * squares[row], squares);
      right = plus(right, weight * (exponent + 1 - value / gaussian), squares);
    }
    for (std::size_t row = 0; row < 3; ++row) {
      const Vector3 cofactors = cross(normal[(row + 1) % 3], normal[(row + 2) % 3]);
      form[row] = dot(cofactors, right) / dot(cofactors, normal[row]);
    }
  }
  return form;
}

}  // namespace

std::string to_string(const SynthesisedBeam& beam) {
  const Unit unit = unit_for_angle(beam.major);
  return fmt::format("{:.3g} x {:.3g} {} at {} deg", beam.major / unit.size, beam.minor / unit.size,
                     unit.name, std::lround(beam.position_angle / degree));
}

BeamFit::BeamFit(double longest) : longest_(longest), sums_(3 * sectors * rings) {}

void BeamFit::add(double u, double v, double weight) {
  const double sign = std::signbit(v) ? -1 : 1;
  const auto index = [](double place, std::size_t count) {
    return static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(count - 1)));
  };
  const double octaves = std::log2(longest_ * longest_ / (u * u + v * v)) / 2;
  const std::size_t cell = index(octaves * rings_in_an_octave, rings) * sectors +
                           index(std::atan2(sign * v, sign * u) / pi * sectors, sectors);
  sums_[3 * cell] += weight;
  sums_[3 * cell + 1] += weight * sign * u;
  sums_[3 * cell + 2] += weight * sign * v;
}

double BeamFit::weight() const {
  double total = 0;
  for (std::size_t at = 0; at < sums_.size(); at += 3) total += sums_[at];
  return total;
}

std::optional<SynthesisedBeam> BeamFit::fit() const {
  std::vector<UvCell> cells;
  const double total = weight();
  for (std::size_t at = 0; at < sums_.size(); at += 3) {
    const double own = sums_[at];
    if (own > 0)
      cells.push_back({own / total, 2 * pi * sums_[at + 1] / own, 2 * pi * sums_[at + 2] / own});
  }
  const std::vector<LobePoint> lobe = main_lobe(cells);
  if (lobe.empty()) return {};
  const auto [a, b, c] = gaussian_through(lobe);
  const double mean = (a + c) / 2;
  const double swing = std::hypot((a - c) / 2, b);
  if (!(mean > swing)) return {};
  const auto width = [](double curvature) { return 2 * std::sqrt(std::numbers::ln2 / curvature); };
  return SynthesisedBeam{width(mean - swing), width(mean + swing), std::atan2(-2 * b, a - c) / 2};
}

}  // namespace skymodel::commands
