#pragma once

#include <array>
#include <cmath>
#include <string>

#include "core/base/host_device.hpp"
#include "core/base/limits.hpp"
#include "core/base/progress.hpp"
#include "skymodel/visibility_block.hpp"

namespace skymodel {

/// Engines take the first three. The pipeline makes the others from predictions.
enum class Operation { predict, subtract, add, divide, peel };

/// What the model is averaged over.
struct Smearing {
  bool any() const { return time || bandwidth; }

  bool time = false;
  bool bandwidth = false;
};

/// Computes a model on one device, by a plan that is already made.
class Engine {
 public:
  virtual ~Engine() = default;

  /// `block` has been checked against the observation. Rows whose baseline is not usable are left
  /// as they are.
  virtual void apply(const VisibilityBlock& block, Operation operation,
                     Progress& progress) const = 0;

  virtual std::string device() const = 0;
};

/// One row: its uvw in metres, the seconds that it is averaged over, and its antennas.
struct Baseline {
  SKYMODEL_HOST_DEVICE bool usable() const {
    return std::abs(u) <= limits::baseline_metres && std::abs(v) <= limits::baseline_metres &&
           std::abs(w) <= limits::baseline_metres && interval >= 0 &&
           interval <= limits::interval_seconds;
  }
  SKYMODEL_HOST_DEVICE bool zero() const { return u == 0 && v == 0 && w == 0; }

  double u = 0;
  double v = 0;
  double w = 0;
  double interval = 0;
  std::int32_t antenna1 = 0;
  std::int32_t antenna2 = 0;
};

inline Baseline baseline_of(const VisibilityBlock& block, std::size_t row) {
  const double scale = block.uvw_to_metres;
  const double interval = block.intervals ? (*block.intervals)(row) : 0;
  const std::int32_t antenna1 = block.antenna1 ? (*block.antenna1)(row) : 0;
  const std::int32_t antenna2 = block.antenna2 ? (*block.antenna2)(row) : 0;
  return std::visit(
      [&](const auto& uvw) {
        return Baseline{scale * uvw(row, 0),
                        scale * uvw(row, 1),
                        scale * uvw(row, 2),
                        interval,
                        antenna1,
                        antenna2};
      },
      block.uvw);
}

/// Rows, channels and correlations.
inline std::array<std::size_t, 3> shape_of(const VisibilityBlock& block) {
  return std::visit([](const auto& data) { return data.shape; }, block.data);
}

/// Puts a model value into a stored sample, rounding once.
template <typename Real>
void store(std::complex<Real>& sample, std::complex<double> model, Operation operation) {
  if (operation == Operation::subtract) model = -model;
  if (operation != Operation::predict) model += std::complex<double>(sample);
  sample = std::complex<Real>(model);
}

}  // namespace skymodel
