// A GPU can accept every call and still compute wrongly, so each is tried before it is trusted.

#include <set>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "cuda/cuda.hpp"
#include "cuda/executor.hpp"
#include "cuda/grid/grid.hpp"
#include "cuda/methods.hpp"
#include "cuda/streams/streamed_engine.hpp"

namespace skymodel::cuda {
namespace {

/// A method, and whether it is in float.
using Trial = std::pair<Method, bool>;

/// For flat points on one run of channels.
Plan plan_for(const Sources& sources, Trial trial, double accuracy, const Baseline& longest) {
  const auto [method, in_float] = trial;
  const std::size_t channels = sources.channels.size();
  Part part = {.method = method, .in_float = in_float, .sources = sources.sources.size()};
  if (method != Method::direct) {
    const ChannelRun run = channel_runs(sources, {0, channels}).front();
    const ErrorBudget budget(sources, run, accuracy);
    part.expansion = Expansions(sources, run, budget).groups.front();
    if (method == Method::delay) part.delay = DelayDesign::make(run, budget, in_float);
    if (method == Method::grid) {
      const auto designer = GridDesigner::make(SkyBox::around(sources, part.expansion.members),
                                               false, {}, sources.channels, budget)
                                .value();
      const GridDesign design = designer.design(designer.reach().needed_by(longest)).value();
      part.method = Method::direct;
      part.grid = {design, in_float, 1, design.pairs(), 1, 0, 0};
    }
  }
  return {{{0, channels}, {part}}};
}

/// Points of 1 Jy in a line make a geometric series. There are enough for two batches.
void require_known_answer(int gpu, Trial trial) {
  const double accuracy = trial.second ? 1e-5 : 1e-11;
  constexpr std::size_t points = 40;
  constexpr std::size_t rows = 3;
  constexpr std::size_t channels = 11;
  constexpr double spacing = 1e-3;
  const std::array<double, 3 * rows> uvw = {17, 0, 0, -230, 0, 0, 3141, 0, 0};

  SkyModel model;
  Observation observation;
  for (std::size_t index = 0; index < points; ++index) {
    model.components.push_back({.position = {spacing * static_cast<double>(index)}, .flux = {1}});
  }
  for (std::size_t index = 0; index < channels; ++index) {
    observation.frequencies.push_back(1e9 + 1e6 * static_cast<double>(index));
  }
  std::vector<std::complex<double>> samples(rows * channels);
  const View<std::complex<double>, 3> data(samples.data(), {rows, channels, 1});
  Progress progress;
  const Sources sources(model, observation);
  make_executor(sources, plan_for(sources, trial, accuracy, {230}), accuracy, {gpu})
      ->apply({.uvw = View<const double, 2>(uvw.data(), {rows, 3}), .data = data},
              Operation::predict, progress);

  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const double wavelengths = uvw[3 * row] * observation.frequencies[channel] / speed_of_light;
      const double angle = 2 * pi * wavelengths * spacing;
      const auto known = (1.0 - std::polar(1.0, points * angle)) / (1.0 - std::polar(1.0, angle));
      const double error = std::abs(data(row, channel, 0) - known);
      if (error <= 3 * accuracy * std::sqrt(points)) continue;
      fail(ErrorKind::device, "cuda:{}: a sum with a known answer came out wrong by {:.2g} Jy", gpu,
           error);
    }
  }
}

}  // namespace

std::unique_ptr<Engine> checked_engine(const Sources& sources, const Plan& plan, double accuracy,
                                       const std::vector<int>& gpus) {
  // Made first, so that the checks run on this engine's own streams and buffers.
  std::unique_ptr<Engine> engine = make_executor(sources, plan, accuracy, gpus);
  // The direct sum takes the rows that the others decline.
  std::set<Trial> trials = {{Method::direct, direct_in_float(sources, accuracy)}};
  for (const Segment& segment : plan) {
    for (const Part& part : segment.parts) {
      trials.emplace(part.method, part.in_float);
      if (part.grid) trials.emplace(Method::grid, part.grid->in_float);
    }
  }
  for (const int gpu : gpus) {
    for (const Trial& trial : trials) require_known_answer(gpu, trial);
  }
  return engine;
}

std::unique_ptr<Engine> checked_engine(const ImageSky& sky, const GridPlan& plan,
                                       const std::vector<int>& gpus) {
  auto engine = std::make_unique<StreamedEngine>(
      sky.planes, sky.points, gpus, [&](int gpu) { return plan_image(sky, plan, gpu); });
  for (const int gpu : gpus) require_known_answer(gpu, {Method::grid, plan.in_float});
  return engine;
}

/// One visibility makes one fringe.
void require_known_image(int gpu) {
  constexpr std::size_t side = 5;
  constexpr double cell = 0.01;
  constexpr double accuracy = 1e-9;
  const Image geometry = {side, side, {}, {cell, 0}, {0, cell}};
  const Baseline row = {13, -7, 0};
  std::complex<double> one = 1;
  const double response = 1;
  const Observation observation = {{}, {speed_of_light}};
  const PreparedObservation prepared(
      StokesPlanes(std::array{true, false, false, false}, observation), observation, {});
  const PixelFrame frame(geometry, rows_on_the_sky(geometry), observation);
  const auto designer = imaging_designer(frame, prepared.channels, accuracy);
  const GridDesign design = designer.design(designer.reach().needed_by(row)).value();
  const WeightedRows rows = {
      {View<const double, 2>(&row.u, {1, 3}), View<std::complex<double>, 3>(&one, {1, 1, 1})},
      std::span(&response, 1),
      false};
  std::array<double, side* side> pixels = {};
  Progress progress;
  const AdjointJob job = {geometry, frame,          prepared.channels,
                          design,   design.pairs(), {pixels.data(), {side, side}}};
  add_adjoint(
      job, [&](const auto& take) { take(rows); }, gpu, 1, progress);
  for (int index = 0; index < std::ssize(pixels); ++index) {
    const auto [y, x] = std::div(index, side);
    const double error =
        std::abs(pixels[index] - std::cos(2 * pi * cell * (row.u * x + row.v * y)));
    if (error <= 3 * accuracy) continue;
    fail(ErrorKind::device, "cuda:{}: an image with a known answer came out wrong by {:.2g}", gpu,
         error);
  }
}

}  // namespace skymodel::cuda
