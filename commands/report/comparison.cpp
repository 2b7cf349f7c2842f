#include "commands/report/comparison.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/sky/geometry.hpp"

namespace skymodel::commands {
namespace {

/// Each picture errs by this share of its own rms, which no eye can see.
ImagingPlan rough_plan(const Framing& framing, const Observation& observation) {
  return {framing.image(), observation, {.device = "cpu", .accuracy = 1e-2}};
}

bool fits(const Framing& framing, const Coverage& coverage, const Observation& observation,
          std::size_t memory) try {
  const GridDesign design = coverage.design_for(rough_plan(framing, observation));
  return 2 * Slab(design).bytes_for(2 * design.pairs(), false) <= memory;
} catch (const Error&) {
  return false;  // No grid can be that large.
}

std::optional<Framing> framing_around(std::span<const Marker> marks, const Coverage& coverage,
                                      const Observation& observation, std::size_t memory) {
  if (marks.empty()) return {};
  const auto [west, east] = std::ranges::minmax_element(marks, {}, &Marker::l);
  const auto [south, north] = std::ranges::minmax_element(marks, {}, &Marker::m);
  const double extent = 1.25 * std::max(east->l - west->l, north->m - south->m);
  const double finest = coverage.natural_scale();
  // Coarser pixels show more sky, but need the longer baselines left out.
  const double coarsest = std::max(finest, coverage.scale_for(0.25));

  for (auto size = static_cast<std::size_t>(std::clamp(extent / finest, 128.0, 512.0)); size >= 32;
       size = size * 4 / 5) {
    const auto pixels = static_cast<double>(size);
    Framing framing = {size, std::min(std::clamp(extent / pixels, finest, coarsest), 2 / pixels),
                       (east->l + west->l) / 2, (north->m + south->m) / 2};
    if (extent / pixels > coarsest) {
      framing = {size, std::min(finest, 2 / pixels), marks.front().l, marks.front().m};
    }
    if (fits(framing, coverage, observation, memory)) return framing;
  }
  return {};
}

Framing framing_of(std::span<const Marker> marks, const Coverage& coverage,
                   const Observation& observation, std::size_t memory) {
  if (coverage.empty()) fail(ErrorKind::input, "no selected baseline has a length");
  if (const auto framing = framing_around(marks, coverage, observation, memory)) return *framing;
  // Far from the centre, the w term may be too much.
  const std::array centre = {Marker{0, 0, 0, {}}};
  if (const auto framing = framing_around(centre, coverage, observation, memory)) return *framing;
  fail(ErrorKind::usage, "their grids need more --memory");
}

}  // namespace

std::vector<Marker> brightest_of(const SkyModel& sky, const std::optional<Direction>& centre,
                                 std::size_t most, const io::FluxesOf& fluxes_of) {
  const auto brighter = [](const Marker& a, const Marker& b) {
    return std::abs(a.flux) > std::abs(b.flux);
  };
  std::vector<Marker> marks;  // A heap, with the faintest on top.
  const auto offer = [&](const Component& it, double flux) {
    if (std::abs(flux) <= (marks.size() == most ? std::abs(marks.front().flux) : 0)) return;
    const Cosines direction = cosines_of(it.position, centre);
    if (direction.n_minus_1 <= -1) return;
    marks.push_back({direction.l, direction.m, flux, it.name});
    std::ranges::push_heap(marks, brighter);
    if (marks.size() <= most) return;
    std::ranges::pop_heap(marks, brighter);
    marks.pop_back();
  };
  io::visit_in_batches(sky, [&](std::span<Component> batch) {
    const std::vector<double> fluxes = fluxes_of(batch);
    for (std::size_t index = 0; index < batch.size(); ++index) offer(batch[index], fluxes[index]);
  });
  std::ranges::sort_heap(marks, brighter);
  return marks;
}

double rms_offset(std::span<const Marker> marks) {
  double squares = 0;
  double flux = 0;
  for (const Marker& it : marks) {
    squares += std::abs(it.flux) * (it.l * it.l + it.m * it.m);
    flux += std::abs(it.flux);
  }
  return marks.empty() ? 0 : std::sqrt(squares / flux);
}

Comparison::Comparison(std::span<const Marker> marks, const Coverage& coverage,
                       const Observation& observation, std::size_t memory, int threads)
    : framing_(framing_of(marks, coverage, observation, memory)),
      plan_(rough_plan(framing_, observation)),
      design_(coverage.design_for(plan_)),
      beam_(coverage.longest()) {
  for (std::size_t index = 0; index < pixels_.size(); ++index) {
    pixels_[index].resize(framing_.size * framing_.size);
    const View<double, 2> pixels(pixels_[index].data(), {framing_.size, framing_.size});
    adjoints_[index] =
        std::make_unique<cpu::Adjoint>(plan_.job_for(design_, memory, pixels), cpu::Cores{threads});
  }
}

void Comparison::add(StokesRows& rows) {
  weight_ += rows.keep_within(design_.reach);
  rows.visit_weights([&](double u, double v, float weight) { beam_.add(u, v, weight); });
  adjoints_[0]->add(rows.weighted(rows.data), progress_);
  adjoints_[1]->add(rows.weighted(rows.residual), progress_);
}

std::vector<std::span<double>> Comparison::close_sums() {
  for (const auto& adjoint : adjoints_) adjoint->finish_sweep(progress_);
  std::vector<std::span<double>> sums = weight_.sums();
  sums.insert(sums.end(), pixels_.begin(), pixels_.end());
  sums.push_back(beam_.sums());
  return sums;
}

std::vector<SkyPicture> Comparison::finish(std::array<Caption, 2> captions) {
  std::vector<SkyPicture> pictures;
  if (weight_.imaged == 0) return {};
  captions[0].beam = captions[1].beam = beam_.fit();
  for (std::size_t index = 0; index < pixels_.size(); ++index) {
    framing_.normalise(0, pixels_[index], weight_.imaged);
    pictures.emplace_back(framing_, captions[index]).add_rows(0, pixels_[index]);
  }
  return pictures;
}

}  // namespace skymodel::commands
