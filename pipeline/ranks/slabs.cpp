#include "pipeline/ranks/slabs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/parcel.hpp"
#include "core/methods/blocks.hpp"
#include "cpu/grid/adjoint.hpp"
#include "cpu/grid/grid.hpp"
#include "engine/gpus.hpp"
#include "engine/options.hpp"
#include "pipeline/ranks/row_exchange.hpp"

namespace skymodel::mpi {
namespace {

Decomposition decomposition_of(Communicator& comm) {
  return {comm.rank(), comm.size(), std::bind_front(&Communicator::make_transpose, &comm)};
}

/// The others become unusable, which engines skip.
template <typename Keep>
std::vector<Baseline> only(std::span<const Baseline> rows, Keep keep) {
  std::vector<Baseline> kept(rows.begin(), rows.end());
  for (Baseline& row : kept) {
    if (row.usable() && !keep(row)) row.u = NAN;
  }
  return kept;
}

}  // namespace

bool needs_slabs(const SkyModel& model, const Observation& observation, const Options& options) {
  return !names_gpus(options) && std::ranges::any_of(model.images, [&](const Image& image) {
    const auto grid = ImagePlan(image, observation, share_of(options, model)).without_limit();
    return grid && Slab(grid->design).room_in(options.memory, grid->in_float) == 0;
  });
}

SlabPredictor::SlabPredictor(Communicator& comm, const SkyModel& model, Observation observation,
                             const Options& options)
    : comm_(comm),
      model_(model),
      observation_(std::move(observation)),
      memory_(options.memory),
      share_(share_of(options, model)) {
  share_.device = "cpu";
  if (!model.components.empty()) {
    const Predictor components = plan_components();
    explanation_ = components.explain();
    warnings_ = components.warnings();
  }
  for (const Image& pixels : model.images) {
    const ImagePlan& image = images_.emplace_back(pixels, observation_, share_);
    const std::optional<GridPlan> grid = image.without_limit();
    if (!grid) continue;
    explanation_.steps.push_back(
        fmt::format("image: {}, grid in slabs on {} ranks", image.name(), comm.size()));
    explanation_.seconds_per_row += grid->seconds_per_row / thread_count(share_);
    const std::size_t least = Slab(grid->design, 0, comm.size()).bytes_for(2, grid->in_float);
    if (least <= memory_) continue;
    warnings_.push_back(fmt::format(
        "the grid for an image of {} does not fit even in slabs on {} ranks, so the longer rows "
        "will be slow; allow {:.1f} times the memory, or use more ranks",
        image.name(), comm.size(),
        0.05 + static_cast<double>(least) / static_cast<double>(memory_)));
  }
}

/// It is not kept, since the slabs need all the memory.
Predictor SlabPredictor::plan_components() const {
  Options options = share_;
  // The images are reason enough to name the grid, whether or not it suits the components.
  if (options.method == Method::grid) options.method = Method::automatic;
  return {{model_.components}, observation_, options};
}

void SlabPredictor::predict(const VisibilityBlock& block) const {
  model_.components.empty() ? zero_usable_rows(block, thread_count(share_))
                            : plan_components().predict(block);
  for (const ImagePlan& image : images_) {
    if (!image.sky.empty()) add_image(image, block);
  }
}

void SlabPredictor::add_image(const ImagePlan& image, VisibilityBlock block) const {
  std::vector<Baseline> rows(shape_of(block)[0]);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = baseline_of(block, row);
  if (const std::optional<GridDesign> design = widest_that_fits(image, rows)) {
    add_from_slabs(image, *design, block, rows);
    rows = only(rows, [&](const Baseline& row) { return !design->reach.admit(row); });
  }
  if (std::ranges::none_of(rows, &Baseline::usable)) return;

  // Each rank takes its rows that are too long for the slabs as one process would.
  Options options = share_;
  options.memory = memory_;
  options.typical_uvw.clear();
  constexpr std::uint8_t flagged = 1;  // A Predictor skips unusable rows only if they are flagged.
  block.flags.emplace(&flagged, shape_of(block), View<const std::uint8_t, 3>::Strides{});
  Predictor({.images = {image.sky.image}}, observation_, options).add(with_baselines(block, rows));
}

std::optional<GridDesign> SlabPredictor::widest_that_fits(const ImagePlan& image,
                                                          std::span<const Baseline> rows) const {
  if (!image.usual) return {};
  const auto& [designer, in_float] = *image.usual;
  const GridReach& reach = designer.reach();
  const auto length_of = [](const Baseline& row) { return std::hypot(row.u, row.v, row.w); };
  for (double limit = INFINITY; limit > 0;) {
    Triple needed = {};
    double longest = 0;
    for (const Baseline& row : rows) {
      if (!row.usable() || !reach.can_average(row) || length_of(row) >= limit) continue;
      extend(needed, reach.needed_by(row));
      longest = std::max(longest, length_of(row));
    }
    std::optional<GridDesign> design = designer.design(agree_on(comm_, needed, extend));
    if (design && Slab(*design, 0, comm_.size()).room_in(memory_, in_float) > 0) return design;
    limit = 0.8 * agree_on(comm_, longest, [](double& a, double b) { a = std::max(a, b); });
  }
  return {};
}

void SlabPredictor::add_from_slabs(const ImagePlan& image, const GridDesign& design,
                                   const VisibilityBlock& block,
                                   std::span<const Baseline> rows) const {
  const ImageSky& sky = image.sky;
  const std::vector<VisibilityBlock> stretches = stretches_of(block, sky);
  if (stretches.empty()) return;
  // A row with no baseline gets the whole flux from any degridder, so it goes to just one.
  const std::vector<Baseline> zeros = only(rows, std::mem_fn(&Baseline::zero));
  const std::vector<Baseline> others = only(rows, std::not_fn(&Baseline::zero));

  const bool in_float = image.usual.value().in_float;
  const Decomposition slabs = decomposition_of(comm_);
  const std::size_t pairs = image.layers() * design.pairs();
  const std::size_t room = std::min(pairs, slabs.slab_of(design).room_in(memory_, in_float));
  const cpu::Cores cores = {thread_count(share_)};
  const auto grid = cpu::Grid::make(design, image.layers(), room, in_float, cores, slabs);
  const auto pixels = cpu::pixel_rows(sky, design, cores.isa);
  RowExchange exchange(comm_, design, sky.channels);
  Progress progress(share_.progress, 0);
  for (std::size_t first = 0; first < pairs && grid->transform_sky(*pixels, first, progress);
       first += room) {
    for (const VisibilityBlock& stretch : stretches) {
      const Layering layering = sky.layering(stretch.first_channel, shape_of(stretch)[1]);
      const auto degridder = grid->degridder(sky, layering, {});
      exchange.degrid(*degridder, with_baselines(stretch, others),
                      layering.sources / divide_up(pairs, room), progress);
      if (first == 0) degridder->apply(with_baselines(stretch, zeros), Operation::add, progress);
    }
  }
  progress.rethrow_if_cancelled();
}

ImageStrip image_in_slabs(Communicator& comm, const ImagingPlan& plan, const GridDesign& design,
                          std::size_t memory, const RowFeed& feed, Progress& progress,
                          int threads) {
  AdjointJob job = plan.job_for(design, SIZE_MAX, {});
  const auto first_row_of = [&](int rank) -> std::size_t {
    if (rank == 0) return 0;
    if (rank == comm.size()) return job.geometry.height;
    return std::min(job.frame.rows.front().y + Slab(design, rank, comm.size()).first_row,
                    job.geometry.height);
  };
  const Decomposition slabs = decomposition_of(comm);
  job.room = std::min(job.room, slabs.slab_of(design).room_in(memory, false));
  job.first_y = first_row_of(comm.rank());
  const std::array shape = {first_row_of(comm.rank() + 1) - job.first_y, job.geometry.width};
  std::vector<double> pixels(shape[0] * shape[1]);
  job.pixels = {pixels.data(), shape};
  cpu::Adjoint adjoint(job, {threads}, slabs);
  RowExchange exchange(comm, design, job.channels);
  do {
    exchange.deliver(feed, [&](const WeightedRows& rows) { adjoint.add(rows, progress); });
  } while (adjoint.finish_sweep(progress));
  progress.rethrow_if_cancelled();
  return {job.first_y, std::move(pixels)};
}

void gather_strips(Communicator& comm, ImageStrip strip,
                   const std::function<void(std::size_t, std::vector<double>&)>& take) {
  if (!comm.is_root()) return Parcel::to(comm, 0)(strip.first_row, strip.pixels).close();
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (rank > 0) Parcel::from(comm, rank)(strip.first_row, strip.pixels).close();
    take(strip.first_row, strip.pixels);
  }
}

}  // namespace skymodel::mpi
