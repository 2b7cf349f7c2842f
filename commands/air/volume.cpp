#include "commands/air/volume.hpp"

#include "core/base/parallel.hpp"
#include "cpu/air/air.hpp"
#include "cuda/cuda.hpp"
#include "engine/gpu_trials.hpp"
#include "engine/gpus.hpp"
#include "engine/options.hpp"

namespace skymodel::commands {
namespace {

/// Five cores take about as long over these as a GPU takes to start.
constexpr double cell_steps_worth_a_gpu = 3e9;
/// With fewer, a CPU has finished a step before a GPU has begun it.
constexpr std::size_t cells_worth_a_gpu = 65536;

int first_row_of(int slab, int slabs, const air::Shape& grid) {
  return grid.rows * std::min(slab, slabs) / slabs;
}

/// A place on a periodic axis, between the centres of two cells.
struct Between {
  Between(double cells_from_middle, int side) {
    const double before = std::floor(cells_from_middle);
    const int middle = side / 2;
    const auto first =
        static_cast<int>((static_cast<std::int64_t>(before) % side + side + middle) % side);
    cells = {first, (first + 1) % side};
    weights = {1 - (cells_from_middle - before), cells_from_middle - before};
  }

  std::array<int, 2> cells = {};
  std::array<double, 2> weights = {};
};

}  // namespace

std::size_t Volume::bytes(const Weather& weather, int ranks) {
  air::Shape slab = weather.grid;
  slab.rows = static_cast<int>(divide_up(slab.rows, ranks));
  return sizeof(float) * (2 * slab.size() + slab.row_size());
}

Volume::Volume(const Weather& weather, const Options& options, std::int64_t steps, io::Ranks& ranks,
               Warnings& warnings)
    : weather_(weather),
      ranks_(ranks),
      threads_(thread_count(options)),
      slabs_(std::min(ranks.size(), weather.grid.rows)),
      first_row_(first_row_of(ranks.rank(), slabs_, weather.grid)),
      shape_{weather.grid.columns,
             first_row_of(ranks.rank() + 1, slabs_, weather.grid) - first_row_, weather.grid.layers,
             slabs_ == 1},
      face_(shape_.row_size()) {
  if (shape_.rows == 0) return;
  std::vector<float> start = starting_air(weather, shape_, first_row_);
  const auto use = [&](int gpu) {
    require_passed(air_trial, gpu);
    slab_ = cuda::make_air(shape_, start, gpu);
    device_ = fmt::format("cuda:{}", gpu);
  };
  if (names_gpus(options)) {
    const std::vector<int> gpus = named_gpus(options);
    use(gpus.front());
    if (gpus.size() > 1) {
      warnings.push_back(warning(
          "no-effect", "air uses only {}; for more GPUs, run skymodel-mpi with a rank for each",
          device_));
    }
  } else if (options.device == "auto" && shape_.cells() >= cells_worth_a_gpu &&
             static_cast<double>(shape_.cells() * steps) >= cell_steps_worth_a_gpu) {
    try_each_gpu(use, warnings);
  }
  if (!slab_) slab_ = cpu::make_air(shape_, std::move(start), threads_);
}

void Volume::step() {
  if (!slab_) return;
  if (!shape_.whole) exchange_faces();
  slab_->step();
}

void Volume::exchange_faces() {
  const int north = (ranks_.rank() + 1) % slabs_;
  const int south = (ranks_.rank() + slabs_ - 1) % slabs_;
  ranks_.exchange(slab_->read(shape_.rows - 1, 1), north, face_, south);
  slab_->write(-1, face_);
  ranks_.exchange(slab_->read(0, 1), south, face_, north);
  slab_->write(shape_.rows, face_);
}

std::span<const float> Volume::values() {
  return slab_ ? slab_->read(0, shape_.rows) : std::span<const float>();
}

std::vector<double> Volume::delays(std::size_t count, const std::function<Ray(std::size_t)>& ray,
                                   double seconds) {
  // The air stays where it is in the grid, and the array moves upwind beneath it.
  const double east = weather_.wind_speed * seconds * std::sin(weather_.wind_from);
  const double north = weather_.wind_speed * seconds * std::cos(weather_.wind_from);
  const std::span now = values();
  std::vector<double> delays(count);
  constexpr std::size_t batch = 1024;
  in_parallel(divide_up(count, batch), threads_, [&](std::size_t part, int /*thread*/) {
    for (std::size_t index = part * batch; index < std::min(count, (part + 1) * batch); ++index) {
      Ray moved = ray(index);
      moved.east += east;
      moved.north += north;
      delays[index] = path_along(moved, now) / speed_of_light;
    }
  });
  ranks_.reduce(std::span(delays));
  return delays;
}

/// This slab's part. A layer is the same from bottom to top, and linear between its cells' centres.
double Volume::path_along(const Ray& ray, std::span<const float> values) const {
  const double slope = std::hypot(ray.east_slope, ray.north_slope);
  const int samples = 1 + static_cast<int>(8 * slope);  // In each layer.
  double sum = 0;
  for (int sample = 0; sample < samples * shape_.layers; ++sample) {
    const double height = (sample + 0.5) / samples;
    const Between x(ray.east / weather_.cell + ray.east_slope * height, weather_.grid.columns);
    const Between y(ray.north / weather_.cell + ray.north_slope * height, weather_.grid.rows);
    for (const int j : {0, 1}) {
      const int row = y.cells[j] - first_row_;
      if (row < 0 || row >= shape_.rows) continue;
      for (const int i : {0, 1}) {
        const auto excess = [&](air::Quantity quantity) {
          return values[shape_.index(quantity, x.cells[i], row, sample / samples) -
                        shape_.row_size()];
        };
        sum += x.weights[i] * y.weights[j] *
               (dry_refractivity * excess(air::mass) + wet_refractivity * excess(air::vapour));
      }
    }
  }
  return sum * weather_.cell * std::hypot(1, slope) / samples;
}

}  // namespace skymodel::commands
