#include "commands/image/dirty_image.hpp"

#include <algorithm>

#include "commands/image/image_output.hpp"
#include "commands/image/intensities.hpp"
#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/methods/grid/slab.hpp"
#include "core/sky/polarisation.hpp"
#include "engine/gpus.hpp"
#include "engine/options.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/files.hpp"
#include "pipeline/stream.hpp"

namespace skymodel::commands {
namespace {

class NoSink : public io::BlockSink {
  void write(const io::Block& /*block*/) override {}
  void finish() override {}
};

/// Some rows of a file, read afresh for each sweep of the grid.
struct FileRows {
  /// Calls `visit` each time that `rows` has more.
  void read(const std::function<void(Intensities&)>& visit) {
    io::RowChoice choice(selection);
    const auto load = [&](io::Block& block) {
      const io::BlockChannels channels(block.extent, selection);
      for (const io::RowGroup& group : choice.choose(block, channels)) {
        rows.load(block, channels, group);
        visit(rows);
      }
    };
    NoSink nowhere;
    file.read_only(spans);
    io::stream(file, load, nowhere);
  }

  io::VisibilityFile& file;
  const io::Selection& selection;
  std::vector<IndexRange> spans;
  Intensities rows = Intensities(selection);
};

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

/// Flagged rows may have any uvw, and must not shape the image. Only the root gets the filter.
io::RowFilter rows_with_weight(FileRows& source, const io::Description& file, io::Ranks& ranks) {
  std::vector<std::uint8_t> bits(divide_up(file.rows, 8));
  source.read([&](const Intensities& rows) {
    const float* weights = rows.weights.data();
    for (const std::size_t row : rows.row_numbers) {
      if (std::any_of(weights, weights + rows.channels, [](float it) { return it > 0; })) {
        bits[row / 8] |= static_cast<std::uint8_t>(1U << row % 8);
      }
      weights += rows.channels;
    }
  });
  ranks.reduce(std::span(bits));
  if (ranks.is_root() && std::ranges::none_of(bits, std::identity())) {
    fail(
        ErrorKind::input,
        "{}: every selected cross-correlation has a parallel hand that is flagged, or whose weight "
        "is zero or negative, so there is nothing to image",
        file.path.string());
  }
  return [bits = std::move(bits)](std::size_t row) { return (bits[row / 8] >> row % 8 & 1) != 0; };
}

GridDesign design_for_every_row(const ImagingPlan& plan, const io::Selection& selection,
                                const io::RowFilter& wanted, io::Ranks& ranks) {
  std::vector<Triple> wavelengths(1);
  if (ranks.is_root()) {
    const double lowest = selection.lowest_frequency / selection.highest_frequency;
    selection.visit_rows([&](const io::RowLabel& row, std::size_t number) {
      if (wanted(number)) reach_if_resolved(plan, row.uvw, lowest, wavelengths[0]);
    });
  }
  ranks.broadcast(&wavelengths);
  return plan.design_for(wavelengths[0]);
}

/// On each rank. The pixels and the grid share a plan's part of the memory.
std::size_t pixel_bytes(const Framing& framing, int ranks) {
  return sizeof(double) * framing.size * divide_up(framing.size + 1, ranks);
}

std::size_t least_memory(const Framing& framing, const GridDesign& design, int ranks) {
  return JobMemory::needed_for_plan(pixel_bytes(framing, ranks) +
                                    Slab(design, 0, ranks).bytes_for(2, false));
}

std::size_t grid_memory(std::size_t memory, const Framing& framing, const GridDesign& design,
                        int ranks) {
  const std::size_t least = least_memory(framing, design, ranks);
  if (least <= memory) return JobMemory{memory}.for_each_plan() - pixel_bytes(framing, ranks);
  fail(ErrorKind::usage,
       "an image of {0} x {0} pixels from these baselines needs --memory {1}M{2}; allow that, "
       "make the image smaller, or run skymodel-mpi on more ranks",
       framing.size, (least >> 20) + 1,
       ranks > 1 ? fmt::format(" on each of {} ranks", ranks) : "");
}

Warnings warnings_about(const io::Description& file, const Intensities::Weight& weight) {
  Warnings warnings;
  for (const Warning& each : file.warnings) warnings.push_back(each.at(file.path.string()));
  if (!file.units.empty() && lower_case(file.units) != "jy") {
    warnings.push_back(warning("data-units",
                               "the data's units are {}, so the image is not truly in Jy/beam",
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
    if (!selection.has_correlation(carries_intensity)) {
      fail(ErrorKind::unsupported,
           "an image of Stokes I needs I itself or a parallel hand among the correlations");
    }
  });
  io::RowGranularity granularity = file.share(JobMemory{options.memory}.blocks());
  granularity.one_writer = false;
  constexpr double seconds_a_cell = 2e-7;
  FileRows source = {file, selection, ranks.own_rows(selection, granularity, seconds_a_cell)};
  const Observation& observation = source.rows.observation();
  const io::RowFilter has_weight = rows_with_weight(source, selection.description, ranks);
  std::vector<Triple> uvw;
  if (ranks.is_root()) uvw = io::typical_uvw(selection, true, has_weight);
  ranks.broadcast(&uvw);
  const Coverage coverage(selection, std::move(uvw));
  const Framing framing =
      at_place(place, [&] { return framing_for(request, coverage, observation); });
  const ImagingPlan plan(framing.image(), observation, options.compute);
  const GridDesign design = design_for_every_row(plan, selection, has_weight, ranks);

  // While a pair of planes fits on each rank, they make whole images of their own rows.
  const bool whole =
      least_memory(framing, design, 1) <= options.memory || names_gpus(options.compute);
  io::SlabImager* const slabs = whole ? nullptr : ranks.slab_imager();
  const std::size_t memory =
      grid_memory(options.memory, framing, design, slabs != nullptr ? ranks.size() : 1);
  std::optional<ImageOutput> output;
  if (ranks.is_root()) output.emplace(options, framing, selection);

  Intensities::Weight weight;
  const RowSource rows = [&](const auto& take) {
    weight = {};
    source.read([&](Intensities& some) {
      weight += some.keep_within(design.reach);
      take(some.weighted(some.data));
    });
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
  for (const std::span<double> sum : weight.sums()) ranks.reduce(sum);
  ranks.gather(&devices);

  if (output && weight.imaged == 0) {
    fail(ErrorKind::input,
         "{}: --scale is too coarse for every baseline, so there is nothing to image", place);
  }
  const auto write = [&](io::SlabImager::Strip& it) {
    if (output) output->add_rows(it.first_row, it.pixels, weight.imaged);
  };
  slabs != nullptr ? slabs->gather_strips(std::move(strip), write) : write(strip);
  if (!output) return {};
  ImageSummary summary = {framing, selection.description.column, selection.rows,
                          io::joined_devices(devices), slabs != nullptr};
  io::WarningLog log(options, ranks.is_root());
  log.warn(warnings_about(selection.description, weight));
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
  const auto file = ranks.open(input, {.column = options.data_column, .wait = options.wait});
  require_one_field(options, file->description());
  io::FileOptions without_autos = options;
  without_autos.skip_autos = true;
  const io::Selection selection(*file, without_autos);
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
