#include "commands/image/dirty_image.hpp"

#include <algorithm>

#include "commands/image/briggs.hpp"
#include "commands/image/channel_range.hpp"
#include "commands/image/image_output.hpp"
#include "commands/image/image_rows.hpp"
#include "commands/image/stokes_responses.hpp"
#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/methods/grid/slab.hpp"
#include "engine/gpus.hpp"
#include "engine/options.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/files.hpp"
#include "pipeline/history/history.hpp"

namespace skymodel::commands {
namespace {

/// Empty for natural weights, and minus infinity for uniform ones.
std::optional<double> robustness_of(const ImageRequest& request) {
  const bool briggs =
      request.weighting.empty() ? request.robust.has_value() : request.weighting == "briggs";
  if (request.robust && !briggs)
    fail(ErrorKind::usage, "--robust is for Briggs weights, and --weight is {}", request.weighting);
  if (std::abs(request.robust.value_or(0)) > 5)
    fail(ErrorKind::usage, "--robust must be from -5 to 5; -2 is nearly uniform, and 2 natural");
  if (briggs) return request.robust.value_or(0);
  return request.weighting == "uniform" ? std::optional<double>(-INFINITY) : std::nullopt;
}

/// Whether the history has more subtractions than additions.
bool is_residual(const io::Description& file) {
  const std::vector<io::HistoryEntry> entries = io::entries_in(file.history);
  int balance = 0;
  for (const io::HistoryEntry& entry : entries) {
    if (entry.operation == Operation::subtract) {
      balance += 1;
    } else {
      balance = entry.operation == Operation::add ? std::max(balance - 1, 0) : 0;
    }
  }
  return balance > 0;
}

ImageLabel label_for(const ImageRequest& request, const io::Selection& selection) {
  const std::optional<double> robust = robustness_of(request);
  const std::string weights = !robust               ? "natural"
                              : std::isinf(*robust) ? "uniform"
                                                    : fmt::format("Briggs {:g}", *robust);
  std::string band = fmt::format("{:.6g}", selection.lowest_frequency / 1e6);
  if (selection.highest_frequency > selection.lowest_frequency)
    band += fmt::format("–{:.6g}", selection.highest_frequency / 1e6);
  const io::Description& file = selection.description;
  return {.caption = {.source = source_text(file.path, file.column),
                      .content = fmt::format("{} {}, {} MHz, {}", request.psf ? "PSF of" : "Stokes",
                                             letter_of(request.stokes), band, weights),
                      .centre = request.centre ? request.centre : selection.fields.front()->centre,
                      .unit = request.psf ? "Jy" : unit_of(file)},
          .stokes = request.stokes,
          .about_zero = request.psf || request.stokes != StokesParameter::i || is_residual(file)};
}

/// By default the image spans the widest fringe, as far as that is cheap.
Framing framing_for(const ImageRequest& request, const Coverage& coverage,
                    const Observation& observation) {
  if (coverage.empty())
    fail(ErrorKind::input, "no selected baseline has a length, so there is nothing to image");
  Framing framing = {request.size, request.scale > 0 ? request.scale : coverage.natural_scale()};
  if (request.size == 0) {
    const double pixels = std::min(1 / coverage.shortest(), 2.0) / framing.scale;
    framing.size = round_up(static_cast<std::size_t>(std::clamp(pixels, 512.0, 2048.0)), 256);
  }
  const auto too_many_cells = [&] {
    const GridDesign design =
        coverage.design_for({framing.image(), observation, {.device = "cpu"}});
    return design.w_planes() * design.w_plane_cells() > 1 << 27;
  };
  if (request.scale == 0)
    framing.scale = std::min(framing.scale, 2 / static_cast<double>(framing.size));
  while (request.size == 0 && framing.size > 256 && too_many_cells()) framing.size -= 256;
  return framing;
}

Coverage coverage_of(const ImageRows& source, const io::Selection& selection, io::Ranks& ranks) {
  io::TypicalUvw typical(selection.rows, true);
  if (ranks.is_root()) source.survey([&](const Baseline& row, double) { typical.offer(row); });
  std::vector<Triple> uvw = typical.take();
  ranks.broadcast(&uvw);
  return {selection, std::move(uvw)};
}

/// The root also gets the rows' earliest time.
GridDesign design_for_every_row(const ImagingPlan& plan, const ImageRows& source,
                                const io::Selection& selection, io::Ranks& ranks, double& start) {
  std::vector<Triple> wavelengths(1);
  if (ranks.is_root()) {
    const double lowest = selection.lowest_frequency / selection.highest_frequency;
    source.survey([&](const Baseline& row, double time) {
      reach_if_resolved(plan, {row.u, row.v, row.w}, lowest, wavelengths[0]);
      if (io::is_plausible_time(time)) start = std::fmin(start, time);
    });
  }
  ranks.broadcast(&wavelengths);
  return plan.design_for(wavelengths[0]);
}

/// The pixels, any weights and the grid share a plan's part of the memory, on each rank.
struct ImageMemory {
  std::size_t beside_the_grid(int ranks) const {
    return sizeof(double) * framing.size * divide_up(framing.size + 1, ranks) +
           (has_weights ? BriggsWeights::bytes_for(framing) : 0);
  }

  std::size_t least(int ranks) const {
    return JobMemory::needed_for_plan(beside_the_grid(ranks) +
                                      Slab(design, 0, ranks).bytes_for(2, false));
  }

  std::size_t for_the_grid(std::size_t memory, int ranks) const {
    if (least(ranks) <= memory) return JobMemory{memory}.for_each_plan() - beside_the_grid(ranks);
    fail(ErrorKind::usage,
         "an image of {0} x {0} pixels from these baselines needs --memory {1}M{2}; allow that, "
         "make the image smaller, or run skymodel-mpi on more ranks",
         framing.size, (least(ranks) >> 20) + 1,
         ranks > 1 ? fmt::format(" on each of {} ranks", ranks) : "");
  }

  const Framing& framing;
  const GridDesign& design;
  bool has_weights;
};

BriggsWeights briggs_weights(ImageRows& source, const Framing& framing, const GridDesign& design,
                             double robust, io::Ranks& ranks) {
  BriggsWeights briggs(framing, robust);
  source.read([&](StokesRows& some) {
    some.keep_within(design.reach);
    some.visit_weights([&](double u, double v, float weight) { briggs.add(u, v, weight); });
  });
  briggs.finish(ranks);
  return briggs;
}

Warnings warnings_about(const io::Description& file, const ImageRequest& request,
                        const StokesRows::Weight& weight) {
  Warnings warnings;
  for (const Warning& each : file.warnings) warnings.push_back(each.at(file.path.string()));
  for (const auto& [parameters, doubt] : file.polarisation_doubts) {
    if (request.stokes != StokesParameter::i &&
        parameters.find(letter_of(request.stokes)) != std::string::npos)
      warnings.push_back(doubt.at(file.path.string()));
  }
  if (unit_of(file) != "Jy" && !request.psf) {
    warnings.push_back(warning("data-units",
                               "the data's units are {}, so the image may not be in Jy/beam",
                               quote(file.units)));
  }
  if (weight.left_out > 0) {
    warnings.push_back(
        warning("coarse-pixels",
                "the pixels are too coarse for the longest baselines, so samples with {:.3g}% "
                "of the weight "
                "are left out; a smaller --scale would take them",
                100 * weight.share_left_out()));
  }
  return warnings;
}

ImageSummary make_image(io::VisibilityFile& file, const io::Selection& selection,
                        const ImageRequest& request, const io::FileOptions& options,
                        io::Ranks& ranks) {
  const std::string place = selection.description.path.string();
  at_place(place, [&] {
    require_imageable(selection, *selection.fields.front());
    require_stokes(request.stokes, selection);
  });
  const std::optional<double> robust = robustness_of(request);
  ImageLabel label = label_for(request, selection);
  ImageRows source(file, selection, request, options.memory, ranks);
  const Coverage coverage = coverage_of(source, selection, ranks);
  const Framing framing =
      at_place(place, [&] { return framing_for(request, coverage, source.observation()); });
  const ImagingPlan plan(framing.image(), source.observation(), options.compute);
  const GridDesign design = design_for_every_row(plan, source, selection, ranks, label.time);

  // While a pair of planes fits on each rank, they make whole images of their own rows.
  const ImageMemory needs = {framing, design, robust.has_value()};
  const bool whole = needs.least(1) <= options.memory || names_gpus(options.compute);
  io::SlabImager* const slabs = whole ? nullptr : ranks.slab_imager();
  const std::size_t memory =
      needs.for_the_grid(options.memory, slabs != nullptr ? ranks.size() : 1);
  std::optional<ImageOutput> output;
  if (ranks.is_root()) output.emplace(options, framing);

  std::optional<BriggsWeights> briggs;
  if (robust) briggs = briggs_weights(source, framing, design, *robust, ranks);
  StokesRows::Weight natural;
  BeamFit beam(coverage.longest());
  bool first_sweep = true;
  const RowSource rows = [&](const auto& take) {
    natural = {};
    source.read([&](StokesRows& some) {
      natural += some.keep_within(design.reach);
      some.visit_weights([&](double u, double v, float& weight) {
        if (briggs) weight = static_cast<float>(weight * briggs->factor(u, v));
        if (first_sweep) beam.add(u, v, weight);
      });
      if (request.psf) std::ranges::fill(some.data, 1);
      take(some.weighted(some.data));
    });
    first_sweep = false;
  };
  io::SlabImager::Strip strip;
  std::vector<std::string> devices = {"cpu"};
  if (slabs != nullptr) {
    Progress progress(options.compute.progress,
                      static_cast<double>(selection.cells) * std::pow(framing.size, 2));
    strip = slabs->image(plan, design, memory, rows, thread_count(options.compute), progress);
  } else {
    strip.pixels.resize(framing.size * framing.size);
    const View<double, 2> pixels(strip.pixels.data(), {framing.size, framing.size});
    devices = {plan.run(plan.job_for(design, memory, pixels), rows, selection.cells)};
    ranks.reduce(std::span(strip.pixels));
  }
  for (const std::span<double> sum : natural.sums()) ranks.reduce(sum);
  ranks.reduce(beam.sums());
  ranks.gather(&devices);

  if (output && natural.imaged == 0) {
    fail(ErrorKind::input,
         "{}: --scale is too coarse for every baseline, so there is nothing to image", place);
  }
  if (output) {
    label.caption.beam = beam.fit();
    output->start(label, selection);
  }
  const auto write = [&](io::SlabImager::Strip& it) {
    if (output) output->add_rows(it.first_row, it.pixels, beam.weight());
  };
  slabs != nullptr ? slabs->gather_strips(std::move(strip), write) : write(strip);
  if (!output) return {};
  ImageSummary summary = {framing,           selection.description.column,
                          selection.rows,    io::joined_devices(devices),
                          slabs != nullptr,  label.caption.beam,
                          label.caption.unit};
  io::WarningLog log(options, ranks.is_root());
  log.warn(warnings_about(selection.description, request, natural));
  log.check();
  output->finish(summary);
  log.copy_to(summary);
  return summary;
}

}  // namespace

ImageSummary write_dirty_image(const std::filesystem::path& input, const ImageRequest& request,
                               const io::FileOptions& options, io::Ranks& ranks) {
  const Stopwatch stopwatch;
  validate(options.compute);
  is_png(options.output);
  io::require_distinct(options.output, {input});
  const auto file = ranks.open(
      input, {.column = options.data_column, .wait = options.wait, .x_feed = options.x_feed});
  require_one_field(options, file->description());
  io::FileOptions without_autos = options;
  without_autos.skip_autos = true;
  io::Selection selection(*file, without_autos);
  if (!request.channel_range.empty()) {
    const ChannelRange channels(request.channel_range);
    at_place(input.string(), [&] { channels.narrow(selection); });
  }
  for (const io::Field* field : selection.fields) {
    if (field->fault.empty()) continue;
    fail(ErrorKind::unsupported, "{}: field {}: {}", input.string(), to_string(*field),
         field->fault);
  }
  ImageSummary summary = make_image(*file, selection, request, options, ranks);
  summary.seconds_total = stopwatch.seconds();
  return summary;
}

}  // namespace skymodel::commands
