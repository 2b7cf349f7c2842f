// The central step of self-calibration: image a Measurement Set, make a model of what is there, and
// put its visibilities in MODEL_DATA for a solver. This is C++17, so it could include casacore.

#include <algorithm>
#include <cstdio>

#include <skymodel/skymodel.hpp>

namespace {

constexpr int side = 256;

skymodel::Position position_of(int x, int y, double cell) {
  return {(side / 2.0 - x) * cell, (y - side / 2.0) * cell};
}

/// Stands in for deconvolution: a point at the peak of the dirty image.
skymodel::SkyModel find_model(const char* set, double cell) {
  using namespace skymodel;
  const Image frame = {side, side, position_of(0, 0, cell), {-cell, 0}, {0, cell}};
  std::vector<double> pixels(frame.width * frame.height);
  double weight = 0;

  io::Reader reader(set);
  while (const io::FileBlock* block = reader.next()) {
    const Imager imager(frame, reader.observations()[block->observation]);
    weight += imager.add_dirty(*block, {pixels.data(), {side, side}});
  }

  // NOLINTNEXTLINE(modernize-use-ranges): they are not in C++17.
  const auto peak = std::max_element(pixels.begin(), pixels.end());
  const auto index = static_cast<int>(peak - pixels.begin());
  SkyModel model;
  model.components.push_back({position_of(index % side, index / side, cell), {*peak / weight}});
  return model;
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace skymodel;
  if (argc != 4) throw std::invalid_argument("usage: model_column SET PIXEL_RADIANS MODEL.cc");
  const SkyModel model = find_model(argv[1], std::stod(argv[2]));

  io::FileOptions options;
  options.force = true;  // Each cycle replaces the last one's MODEL_DATA.
  io::predict_model(argv[1], model, options);
  io::write_model(argv[3], model);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
