#include "commands/image/dirty_image.hpp"

#include "commands/image/file_feed.hpp"
#include "commands/image/image_output.hpp"
#include "core/base/fail.hpp"
#include "core/base/parcel.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/methods/slab.hpp"
#include "core/sky/polarisation.hpp"
#include "engine/gpus.hpp"
#include "engine/options.hpp"
#include "pipeline/job.hpp"
#include "pipeline/ranks/shared_copy.hpp"
#include "pipeline/ranks/slabs.hpp"

namespace skymodel::pictures {
namespace {

io::FileOptions for_one_field(io::FileOptions options, const io::Description& file) {
  if (file.fields.size() > 1 && (options.field.empty() || options.field == "all")) {
    fail(ErrorKind::input,
         "{}: there are {} fields, and an image is of one; choose it with --field NAME or ID, from "
         "those that `skymodel info` lists",
         file.path.string(), file.fields.size());
  }
  options.skip_autos = true;
  return options;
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

GridDesign design_for_every_row(const ImagingPlan& plan, const io::Selection& selection,
                                const io::RowFilter& wanted, Communicator& comm) {
  Triple wavelengths = {};
  if (comm.is_root()) {
    const double lowest = selection.lowest_frequency / selection.highest_frequency;
    selection.visit_rows([&](const io::RowLabel& row, std::size_t number) {
      if (wanted(number)) reach_if_resolved(plan, row.uvw, lowest, wavelengths);
    });
  }
  broadcast(comm, wavelengths);
  return plan.design_for(wavelengths);
}

/// Of the memory, a quarter is for the blocks, and the pixels and the grid share the rest.
class ImageMemory {
 public:
  ImageMemory(std::size_t memory, const Framing& framing, const GridDesign& design)
      : memory_(memory), size_(framing.size), design_(design) {}

  bool suffices(int ranks) const { return least(ranks) <= memory_; }
  std::size_t for_grid(int ranks) const { return memory_ - memory_ / 4 - pixel_bytes(ranks); }

  void require_enough(int ranks) const {
    if (suffices(ranks)) return;
    fail(ErrorKind::usage,
         "an image of {0} x {0} pixels from these baselines needs --memory {1}M{2}; allow that, "
         "make the image smaller, or run skymodel-mpi on more ranks",
         size_, (least(ranks) >> 20) + 1,
         ranks > 1 ? fmt::format(" on each of {} ranks", ranks) : "");
  }

 private:
  std::size_t pixel_bytes(int ranks) const {
    return sizeof(double) * size_ * divide_up(size_ + 1, ranks);
  }
  std::size_t least(int ranks) const {
    return divide_up(pixel_bytes(ranks) + Slab(design_, 0, ranks).bytes_for(2, false), 3) * 4;
  }

  std::size_t memory_;
  std::size_t size_;
  const GridDesign& design_;
};

io::Warnings warnings_about(const io::Description& file, const Intensities::Weight& weight) {
  io::Warnings warnings;
  for (const std::string& warning : file.warnings)
    warnings.push_back(file.path.string() + ": " + warning);
  if (!file.units.empty() && lower_case(file.units) != "jy") {
    warnings.push_back(fmt::format("the data's units are {}, so the image is not truly in Jy/beam",
                                   quote(file.units)));
  }
  if (weight.left_out > 0) {
    warnings.push_back(
        fmt::format("the pixels are too coarse for the longest baselines, so samples with {:.3g}% "
                    "of the weight "
                    "are left out; a smaller --scale would take them",
                    100 * weight.share_left_out()));
  }
  return warnings;
}

ImageSummary make_image(io::VisibilityFile& file, const io::Selection& selection,
                        const ImageRequest& request, const io::FileOptions& options,
                        Communicator& comm) {
  const std::string place = selection.description.path.string();
  at_place(place, [&] {
    require_imageable(selection, *selection.fields.front());
    if (!selection.has_correlation(carries_intensity)) {
      fail(ErrorKind::unsupported,
           "an image of Stokes I needs I itself or a parallel hand among the correlations");
    }
  });
  FileFeed feed(file, selection, options.memory / 4, comm);
  // Flagged rows may have any uvw, and must not shape the image.
  const io::RowFilter has_weight = feed.find_rows_with_weight();
  const Coverage coverage(selection, comm, has_weight);
  const Framing framing =
      at_place(place, [&] { return framing_for(request, coverage, feed.observation()); });
  const ImagingPlan plan(framing.image(), feed.observation(), options.compute);
  const GridDesign design = design_for_every_row(plan, selection, has_weight, comm);

  // While a pair of planes fits on each rank, they make whole images of their own rows.
  const ImageMemory memory(options.memory, framing, design);
  const bool in_slabs = comm.size() > 1 && !memory.suffices(1) && !names_gpus(options.compute);
  memory.require_enough(in_slabs ? comm.size() : 1);
  std::optional<ImageOutput> output;
  if (comm.is_root()) output.emplace(options, framing, selection);

  ImageSummary summary = {framing, selection.description.column, selection.rows, "cpu", in_slabs};
  Intensities::Weight weight;
  const RowFeed rows = [&](const auto& take) { weight = feed.run(design.reach, take); };
  const auto add_weights = [&] {
    reduce(comm, weight,
           [](Intensities::Weight& all, const Intensities::Weight& more) { all += more; });
  };
  const auto write = [&](std::size_t first_row, std::vector<double>& pixels) {
    if (weight.imaged == 0) {
      fail(ErrorKind::input,
           "{}: --scale is too coarse for every baseline, so there is nothing to image", place);
    }
    output->add_rows(first_row, pixels, weight.imaged);
  };
  if (in_slabs) {
    Progress progress(options.compute.progress,
                      static_cast<double>(selection.cells) * std::pow(framing.size, 2));
    mpi::ImageStrip strip = mpi::image_in_slabs(comm, plan, design, memory.for_grid(comm.size()),
                                                rows, progress, thread_count(options.compute));
    add_weights();
    mpi::gather_strips(comm, std::move(strip), write);
  } else {
    std::vector<double> pixels(framing.size * framing.size);
    const std::string device = plan.run(
        plan.job_for(design, memory.for_grid(1), {pixels.data(), {framing.size, framing.size}}),
        rows, selection.cells);
    add_weights();
    summary.device = io::joined_devices(gather(comm, std::vector{device}));
    add_up(comm, pixels);
    if (output) write(0, pixels);
  }
  if (!output) return {};
  output->finish(summary);
  summary.warnings = warnings_about(selection.description, weight);
  return summary;
}

}  // namespace

ImageSummary write_dirty_image(const std::filesystem::path& input, const ImageRequest& request,
                               const io::FileOptions& options, Communicator& comm) {
  const Stopwatch stopwatch;
  validate(options.compute);
  is_png(options.output);
  io::require_distinct(options.output, {input});
  const auto file = io::open_together(comm, input, {.column = options.data_column});
  const io::Selection selection(*file, for_one_field(options, file->description()));
  ImageSummary summary = make_image(*file, selection, request, options, comm);
  if (options.on_warning) std::ranges::for_each(summary.warnings, options.on_warning);
  summary.seconds_total = stopwatch.seconds();
  return summary;
}

}  // namespace skymodel::pictures
