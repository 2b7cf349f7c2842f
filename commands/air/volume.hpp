#pragma once

#include <functional>

#include "commands/air/weather.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::commands {

/// A line of sight from the bottom of the air.
struct Ray {
  double east = 0, north = 0;              ///< In metres, from the middle of the array.
  double east_slope = 0, north_slope = 0;  ///< For each metre up.
};

/// The air above an array, as a slab of rows on each rank. Every rank makes each call.
class Volume {
 public:
  /// The most that one of so many ranks holds, in its own memory or in its GPU's.
  static std::size_t bytes(const Weather& weather, int ranks);

  /// `steps` are those that will be taken, which may or may not be worth a GPU.
  Volume(const Weather& weather, const Options& options, std::int64_t steps, io::Ranks& ranks,
         Warnings& warnings);

  void step();

  /// The excess delay along each ray, in seconds, once the wind has blown for `seconds`. Only the
  /// root's are whole.
  std::vector<double> delays(std::size_t count, const std::function<Ray(std::size_t)>& ray,
                             double seconds);

  /// This rank's. It has no rows if there are more ranks than rows.
  const air::Shape& shape() const { return shape_; }
  std::span<const float> values();
  const std::string& device() const { return device_; }

 private:
  void exchange_faces();
  double path_along(const Ray& ray, std::span<const float> values) const;

  Weather weather_;
  io::Ranks& ranks_;
  int threads_;
  int slabs_;
  int first_row_;
  air::Shape shape_;
  std::string device_ = "cpu";
  std::unique_ptr<air::Slab> slab_;
  std::vector<float> face_;
};

}  // namespace skymodel::commands
