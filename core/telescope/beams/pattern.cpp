#include "core/telescope/beams/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/base/each_isa.hpp"
#include "core/base/vector3.hpp"
#include "core/telescope/beams/nearby_angles.hpp"

namespace skymodel {
namespace {

constexpr Jones exchange = {0, 1, 1, 0};

/// The matrices of this many frequencies fit the second cache.
constexpr std::size_t frequencies_at_once = 32;

/// Writes left E right to a table's four rows, which are `stride` doubles apart.
SKYMODEL_FOR_EACH_ISA
void store_product(const Jones& left, const Matrices& __restrict values, const Jones& right,
                   std::size_t count, double* __restrict rows, std::size_t stride) {
  const Jones after = right;
  for (std::size_t feed = 0; feed < 2; ++feed) {
    const std::complex<double> first = feed == 0 ? left.xx : left.yx;
    const std::complex<double> second = feed == 0 ? left.xy : left.yy;
    double* const north = rows + 2 * feed * stride;
    double* const east = north + stride;
    for (std::size_t index = 0; index < count; ++index) {
      const auto at = [&](std::size_t element) {
        return std::complex(values.real[element][index], values.imag[element][index]);
      };
      const std::complex<double> a = times(first, at(0)) + times(second, at(2));
      const std::complex<double> b = times(first, at(1)) + times(second, at(3));
      const std::complex<double> of_north = times(a, after.xx) + times(b, after.yx);
      const std::complex<double> of_east = times(a, after.xy) + times(b, after.yy);
      north[2 * index] = of_north.real();
      north[2 * index + 1] = of_north.imag();
      east[2 * index] = of_east.real();
      east[2 * index + 1] = of_east.imag();
    }
  }
}

/// Evaluates a pattern in a batch of directions, and hands on each frequency's matrices.
class PatternCalls {
 public:
  PatternCalls(const Pattern& pattern, std::span<const double> frequencies)
      : pattern_(pattern),
        frequencies_(frequencies),
        values_(std::min(frequencies.size(), frequencies_at_once)) {}

  void operator()(const Offsets& offsets, auto take) {
    for (std::size_t first = 0; first < frequencies_.size(); first += values_.size()) {
      const std::size_t count = std::min(values_.size(), frequencies_.size() - first);
      pattern_.evaluate(offsets, frequencies_.subspan(first, count), {values_.data(), count});
      for (std::size_t index = 0; index < count; ++index) take(first + index, values_[index]);
    }
  }

 private:
  const Pattern& pattern_;
  std::span<const double> frequencies_;
  std::vector<Matrices> values_;
};

double* doubles_at(std::complex<double>& value) {
  return reinterpret_cast<double*>(&value);
}

class DishBeam : public JonesTerm {
 public:
  DishBeam(std::shared_ptr<const Pattern> pattern, Mounts mounts, bool hold_rotation, bool swapped)
      : pattern_(std::move(pattern)),
        mounts_(std::move(mounts)),
        hold_rotation_(hold_rotation),
        swapped_(swapped) {}

  Properties properties() const override {
    return {.same_for_all_antennas = mounts_.alike(),
            .frequency_breaks = pattern_->frequency_breaks()};
  }

  void evaluate(const Request& request, const Table& table) const override {
    const auto cosines = mounts_.pointing().offsets(request.directions, request.time);
    const std::vector<double> angles = mounts_.angles(request.antennas, request.time);
    const NearbyAngles nearby(angles);
    if (request.tolerance == 0 || nearby.samples().empty() || !mounts_.have_one_feed_angle())
      return fill(request, cosines, angles, table);

    std::vector<std::complex<double>> room;
    const auto evaluate_at = [&](const std::vector<Vector3>& some, std::span<const double> turns) {
      room.resize(turns.size() * table.shape[1] * 4 * some.size());
      const Table values(room.data(), {turns.size(), table.shape[1], 4, some.size()});
      fill(request, some, turns, values);
      return values;
    };
    const std::vector<std::size_t> rough =
        nearby.interpolate(evaluate_at(cosines, nearby.samples()), request.tolerance, table);
    if (rough.empty()) return;
    std::vector<Vector3> some(rough.size());
    std::ranges::transform(rough, some.begin(), [&](std::size_t index) { return cosines[index]; });
    const Table exact = evaluate_at(some, angles);
    for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
      for (std::size_t frequency = 0; frequency < table.shape[1]; ++frequency) {
        for (std::size_t index = 0; index < rough.size(); ++index)
          put_matrix(table, antenna, frequency, rough[index],
                     matrix_in(exact, antenna, frequency, index));
      }
    }
  }

 private:
  /// For the request's first antennas, with their mounts at these angles.
  void fill(const Request& request, const std::vector<Vector3>& cosines,
            std::span<const double> angles, const Table& table) const {
    PatternCalls call_pattern(*pattern_, request.frequencies);
    for (std::size_t antenna = 0; antenna < angles.size(); ++antenna) {
      const Jones right = (swapped_ ? exchange : Jones()) *
                          mounts_.feeds(request.antennas[antenna], angles[antenna]) *
                          (mounts_.circular() ? circular_feeds : Jones());
      const Jones left = hold_rotation_ ? to_nominal() : inverse(right);
      const double cosine = std::cos(angles[antenna]);
      const double sine = std::sin(angles[antenna]);
      for (std::size_t first = 0; first < cosines.size(); first += directions_at_once) {
        Offsets offsets;
        offsets.count = std::min(directions_at_once, cosines.size() - first);
        for (std::size_t index = 0; index < offsets.count; ++index) {
          const auto [l, m, n] = cosines[first + index];
          offsets.x[index] = l * cosine - m * sine;
          offsets.y[index] = l * sine + m * cosine;
          offsets.z[index] = n;
        }
        call_pattern(offsets, [&](std::size_t frequency, const Matrices& values) {
          store_product(left, values, right, offsets.count,
                        doubles_at(table(antenna, frequency, 0, first)), 2 * table.shape[3]);
        });
      }
    }
    clear_behind(cosines, table);
  }

  /// From the pattern's feeds to X and Y.
  Jones to_nominal() const {
    return mounts_.circular() ? undo_circular_feeds : swapped_ ? exchange : Jones();
  }

  /// A pattern of x and y would mirror the front of the dish there.
  static void clear_behind(const std::vector<Vector3>& cosines, const Table& table) {
    for (std::size_t direction = 0; direction < cosines.size(); ++direction) {
      if (cosines[direction][2] > 0) continue;
      for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
        for (std::size_t frequency = 0; frequency < table.shape[1]; ++frequency)
          put_matrix(table, antenna, frequency, direction, Jones::scalar(0));
      }
    }
  }

  std::shared_ptr<const Pattern> pattern_;
  Mounts mounts_;
  bool hold_rotation_, swapped_;
};

/// A unit vector in a plane. Without a length it is along the first axis, as atan2 would have it.
std::pair<double, double> heading_of(double x, double y) {
  const double length = std::sqrt(x * x + y * y);
  return length > 0 ? std::pair(x / length, y / length) : std::pair(1.0, 0.0);
}

/// The parts of each source's north along the zenith angle and the azimuth.
struct Norths {
  PerDirection down, around;
};

/// Turns the columns from azimuth and zenith angle to north and east.
SKYMODEL_FOR_EACH_ISA
void turn_to_sky(const Norths& __restrict norths, std::size_t count,
                 std::array<PerDirection, 4>& __restrict parts) {
  for (std::size_t element = 0; element < 4; element += 2) {
    for (std::size_t index = 0; index < count; ++index) {
      const double around = parts[element][index];
      const double down = parts[element + 1][index];
      parts[element][index] = down * norths.down[index] + around * norths.around[index];
      parts[element + 1][index] = down * norths.around[index] - around * norths.down[index];
    }
  }
}

class GroundBeam : public JonesTerm {
 public:
  GroundBeam(std::shared_ptr<const Pattern> pattern, const GroundBeamSetting& setting)
      : pattern_(std::move(pattern)), setting_(setting) {}

  Properties properties() const override {
    return {
        .same_for_all_antennas = true,
        .constant_in_time = !setting_.has_vectors && setting_.axes.tracking != Tracking::sidereal,
        .frequency_breaks = pattern_->frequency_breaks()};
  }

  void evaluate(const Request& request, const Table& table) const override {
    const EarthOrientation earth(setting_.axes, request.time);
    const Meridians meridians(setting_.axes, request.time);
    const Jones left = setting_.circular  ? undo_circular_feeds
                       : setting_.swapped ? exchange
                                          : Jones();
    // A circular feed's response has unit length, and a row of circular_feeds has not.
    const Jones right = !setting_.has_vectors
                            ? inverse(left)
                            : Jones::scalar(setting_.circular ? std::numbers::sqrt2 : 1);
    PatternCalls call_pattern(*pattern_, request.frequencies);
    for (std::size_t first = 0; first < request.directions.size(); first += directions_at_once) {
      Offsets offsets;
      Norths norths;
      offsets.count = std::min(directions_at_once, request.directions.size() - first);
      for (std::size_t index = 0; index < offsets.count; ++index) {
        const Vector3 apparent = earth.apparent(request.directions[first + index]);
        const auto [x, y, z] = cosines_in(setting_.ground, apparent);
        const Vector3 north = cosines_in(setting_.ground, meridians.north_at(apparent));
        const auto [cosine, sine] = heading_of(x, y);
        const auto [down, around] =
            heading_of(dot(north, {z * cosine, z * sine, -x * cosine - y * sine}),
                       dot(north, {-sine, cosine, 0}));
        offsets.x[index] = x;
        offsets.y[index] = y;
        offsets.z[index] = z;
        norths.down[index] = down;
        norths.around[index] = around;
      }
      call_pattern(offsets, [&](std::size_t frequency, Matrices& values) {
        if (setting_.has_vectors) {
          turn_to_sky(norths, offsets.count, values.real);
          turn_to_sky(norths, offsets.count, values.imag);
        }
        for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
          store_product(left, values, right, offsets.count,
                        doubles_at(table(antenna, frequency, 0, first)), 2 * table.shape[3]);
        }
      });
    }
  }

 private:
  std::shared_ptr<const Pattern> pattern_;
  GroundBeamSetting setting_;
};

class DipolePattern : public Pattern {
 public:
  void evaluate(const Offsets& offsets, std::span<const double> /*frequencies*/,
                std::span<Matrices> values) const override {
    Matrices common = {};
    for (std::size_t index = 0; index < offsets.count; ++index) {
      const auto [cosine, sine] = heading_of(offsets.x[index], offsets.y[index]);
      common.real[0][index] = cosine;
      common.real[1][index] = sine * offsets.z[index];
      common.real[2][index] = -sine;
      common.real[3][index] = cosine * offsets.z[index];
    }
    std::ranges::fill(values, common);
  }
};

}  // namespace

std::shared_ptr<const JonesTerm> dish_beam(std::shared_ptr<const Pattern> pattern, Mounts mounts,
                                           bool hold_rotation, bool swapped) {
  return std::make_shared<DishBeam>(std::move(pattern), std::move(mounts), hold_rotation, swapped);
}

std::shared_ptr<const JonesTerm> ground_beam(std::shared_ptr<const Pattern> pattern,
                                             const GroundBeamSetting& setting) {
  return std::make_shared<GroundBeam>(std::move(pattern), setting);
}

std::shared_ptr<const Pattern> dipole_pattern() {
  return std::make_shared<DipolePattern>();
}

}  // namespace skymodel
