#include "engine/imaging_plan.hpp"

#include <algorithm>
#include <numeric>

#include <omp.h>

#include "core/fail.hpp"
#include "core/validate.hpp"
#include "cpu/adjoint.hpp"
#include "cuda/cuda.hpp"
#include "engine/cards.hpp"
#include "engine/grid_choice.hpp"
#include "engine/planner.hpp"

namespace skymodel {
namespace {

Image checked_geometry(Image frame, const Observation& observation, const Options& options) {
  validate(options);
  validate(observation);
  if (smearing_of(options).any()) fail(ErrorKind::usage, "an image cannot be made with smearing");
  if (options.method != Method::automatic && options.method != Method::grid) {
    fail(ErrorKind::usage, "an image is made by the grid method, not by {}",
         to_string(options.method));
  }
  Image geometry = {frame.width, frame.height, frame.corner, frame.step_x, frame.step_y};
  validate(SkyModel{.images = {geometry}}, observation);
  return geometry;
}

std::vector<std::complex<double>> responses_of(const Planes& planes) {
  if (planes.count == 0) {
    fail(ErrorKind::unsupported,
         "an image of Stokes I needs I itself or a parallel hand among the correlations");
  }
  std::vector<std::complex<double>> responses;
  for (const Mix& mix : planes.mixes) {
    responses.push_back(mix.count == 0 ? 0.0 : std::complex(mix.terms[0].real, mix.terms[0].imag));
  }
  return responses;
}

PixelFrame frame_of(const Image& geometry, const Observation& observation) {
  std::vector<LitRow> rows = rows_on_the_sky(geometry);
  if (rows.empty()) fail(ErrorKind::input, "every pixel of the image is beyond the horizon");
  return {geometry, std::move(rows), observation};
}

}  // namespace

ImagingPlan::ImagingPlan(Image frame, const Observation& observation, Options options)
    : geometry_(checked_geometry(std::move(frame), observation, options)),
      options_(std::move(options)),
      sign_(observation.sign),
      setting_(Planes(std::array{true, false, false, false}, observation), observation, {}),
      responses_(responses_of(setting_.planes)),
      frame_(frame_of(geometry_, observation)),
      designer_(imaging_designer(frame_, setting_.channels, options_.accuracy)) {
  if (!names_cards(options_)) return;
  card_ = named_cards(options_).front();
  require_cufft(Method::grid);
  cuda::require_known_image(*card_);
}

std::optional<int> ImagingPlan::card_for(const GridDesign& design, std::size_t samples) const {
  if (options_.device != "auto") return card_;
  const double seconds =
      tabulating_seconds({{}, 1, 0, false}, design) + 2e-7 * static_cast<double>(samples);
  std::optional<int> sound;
  std::vector<std::string> unheard;
  if (seconds_left_for_a_gpu(seconds, static_cast<double>(samples)) > 0 && has_cards(unheard) &&
      cuda::fft_obstacle().empty()) {
    try_each_card(
        [&](int card) {
          cuda::require_known_image(card);
          sound = card;
        },
        unheard);
  }
  return sound;
}

std::pair<double, Triple> ImagingPlan::survey(std::span<const WeightedRows> blocks) const {
  const int threads = thread_count(options_);
  double total = 0;
  Triple wavelengths = {};
  for (const WeightedRows& rows : blocks) {
    const std::size_t channels = shape_of(rows.block)[1];
    std::vector<double> weights(shape_of(rows.block)[0]);
    std::vector<std::complex<double>> values(threads * channels);
#pragma omp parallel for num_threads(threads)
    for (std::size_t row = 0; row < weights.size(); ++row) {
      weights[row] = rows.read(row, &values[omp_get_thread_num() * channels]);
    }
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0) continue;
      const Baseline baseline = baseline_of(rows.block, row);
      validate_row(baseline, row);
      total += weights[row];
      std::ranges::transform(wavelengths, designer_.reach().needed_by(baseline),
                             wavelengths.begin(), std::ranges::max);
    }
  }
  return {total, wavelengths};
}

double ImagingPlan::add(std::span<const VisibilityBlock> blocks, bool psf,
                        const View<double, 2>& pixels) const {
  if (pixels.shape != std::array{geometry_.height, geometry_.width} || pixels.data == nullptr) {
    fail(ErrorKind::usage, "the pixels are {} rows of {}, but the frame has {} rows of {}",
         pixels.data == nullptr ? 0 : pixels.shape[0], pixels.shape[1], geometry_.height,
         geometry_.width);
  }
  validate_as_writable(pixels, "pixels");
  std::vector<WeightedRows> weighted;
  std::size_t samples = 0;
  for (VisibilityBlock block : blocks) {
    validate_shapes(block, setting_.channels.size(), responses_.size());
    if (block.cuda_stream) fail(ErrorKind::usage, "an image is made from blocks in host memory");
    block.intervals.reset();
    const auto shape = shape_of(block);
    if (shape[0] * shape[1] == 0) continue;
    validate_memory(block);
    if (sign_ == PhaseSign::minus) block.uvw_to_metres = -block.uvw_to_metres;
    weighted.push_back({block, responses_, psf});
    samples += shape[0] * shape[1];
  }
  const auto [total, wavelengths] = survey(weighted);
  if (total == 0) return 0;

  const std::optional<GridDesign> design = designer_.design(wavelengths);
  if (!design) {
    fail(ErrorKind::unsupported,
         "the field is too wide for baselines this long; make it smaller, or leave those out");
  }
  const std::size_t room = std::min(room_for(*design, false, options_.memory), design->pairs());
  if (room == 0) {
    fail(ErrorKind::usage,
         "an image of {} x {} pixels from these baselines needs {} MiB for its grid, and has {} "
         "MiB; allow more memory, or make the field smaller",
         geometry_.width, geometry_.height, (bytes_for(*design, false, 2) >> 20) + 1,
         options_.memory >> 20);
  }
  Progress progress(options_.progress, static_cast<double>(samples) *
                                           static_cast<double>(geometry_.width * geometry_.height));
  const AdjointJob job = {geometry_, frame_, setting_.channels, weighted, *design, room, pixels};
  if (const std::optional<int> card = card_for(*design, samples)) {
    cuda::add_adjoint(job, *card, thread_count(options_), progress);
  } else {
    cpu::add_adjoint(job, {thread_count(options_)}, progress);
  }
  progress.rethrow_if_cancelled();
  return total;
}

}  // namespace skymodel
