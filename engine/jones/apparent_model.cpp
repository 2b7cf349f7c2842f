#include "engine/jones/apparent_model.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/base/memory_budget.hpp"
#include "engine/jones/table_sum.hpp"

namespace skymodel {
namespace {

constexpr std::array stokes_fluxes = {&Stokes::i, &Stokes::q, &Stokes::u, &Stokes::v};

/// What SpectrumFit gave for each point: [point][Stokes parameter][power].
struct FittedSpectra {
  FittedSpectra(std::size_t points, std::size_t most)
      : stride(most), powers(4 * points * most), counts(4 * points) {}

  std::span<const double> of(std::size_t point, std::size_t plane) const {
    return std::span(powers).subspan((4 * point + plane) * stride, counts[4 * point + plane]);
  }

  std::size_t stride;
  std::vector<double> powers;
  std::vector<std::uint8_t> counts;
};

/// The members that have any of some Stokes parameters, with the fitted spectra. They must be flat
/// if there are several parameters.
Sources with_spectra(const Sources& sources, const SourceIndices& members,
                     const FittedSpectra& spectra, const SpectrumFit& fit, IndexRange planes,
                     const Observation& observation) {
  SourceIndices kept;
  std::vector<Brightness> brightness;
  std::vector<double> terms;
  std::array<bool, 4> present = {};
  for (std::size_t point = 0; point < members.size(); ++point) {
    Brightness own = {.band_end = INFINITY, .first_term = terms.size()};
    bool any = false;
    for (std::size_t plane = planes.first; plane < planes.end(); ++plane) {
      const std::span<const double> powers = spectra.of(point, plane);
      if (powers.empty()) continue;
      any = present[plane] = true;
      own.weights.*stokes_fluxes[plane] = spectra.stride == 1 ? powers[0] : 1;
      if (spectra.stride == 1) continue;
      own.constant = powers[0];
      own.reference = fit.middle();
      own.law = SpectralLaw::polynomial;
      // A flat one is a polynomial too, or it would make a group of its own.
      own.term_count = static_cast<int>(std::max<std::size_t>(powers.size() - 1, 1));
      double scale = 1;
      for (std::size_t power = 1; power <= static_cast<std::size_t>(own.term_count); ++power) {
        scale *= fit.middle() / fit.half_width();
        terms.push_back(power < powers.size() ? powers[power] * scale : 0);
      }
    }
    if (!any) continue;
    kept.push_back(members[point]);
    brightness.push_back(own);
  }
  const StokesPlanes needed(present, observation);
  Sources result = sources.subset(needed.count > 0 ? kept : SourceIndices());
  result.planes = needed;
  if (needed.count == 0) return result;
  result.brightness = std::move(brightness);
  result.terms = std::move(terms);
  for (Batch& batch : result.batches) batch.flat = spectra.stride == 1;
  return result;
}

/// An image of the rows that hold some pixels, which must ascend, with no coefficients yet.
Image rows_around(const Image& image, std::span<const std::uint32_t> pixels) {
  const std::size_t first = pixels.front() / image.width;
  Image rows = image;
  rows.coefficients = {};
  rows.height = pixels.back() / image.width + 1 - first;
  rows.corner.l += static_cast<double>(first) * image.step_y[0];
  rows.corner.m += static_cast<double>(first) * image.step_y[1];
  return rows;
}

Image only_pixels(const Image& image, std::span<const std::uint32_t> pixels) {
  Image some = rows_around(image, pixels);
  const std::size_t start = pixels.front() / image.width * image.width;
  for (std::size_t plane = 0; plane < 4; ++plane) {
    for (const Image::Pixels& term : image.coefficients[plane]) {
      std::vector<float> values(some.width * some.height);
      for (const std::uint32_t pixel : pixels) values[pixel - start] = (*term)[pixel];
      some.coefficients[plane].push_back(std::make_shared<std::vector<float>>(std::move(values)));
    }
  }
  return some;
}

std::size_t bytes_of(const Image& image) {
  std::size_t planes = 0;
  for (const auto& terms : image.coefficients) planes += terms.size();
  return planes * image.width * image.height * sizeof(float);
}

std::vector<std::uint32_t> pixels_with_flux(const Image& image) {
  std::vector<std::uint32_t> pixels;
  for (std::uint32_t pixel = 0; pixel < image.width * image.height; ++pixel) {
    const bool any = std::ranges::any_of(image.coefficients, [&](const auto& terms) {
      return std::ranges::any_of(terms, [&](const auto& term) { return (*term)[pixel] != 0; });
    });
    if (any) pixels.push_back(pixel);
  }
  return pixels;
}

}  // namespace

ApparentModel::ApparentModel(const Observation& observation, const Sources& sources, double time,
                             Options options, bool kept, Take take)
    : observation_(observation),
      sources_(sources),
      term_{*observation.jones.front(), time, {0}},
      options_(std::move(options)),
      kept_(kept),
      take_(std::move(take)) {}

bool ApparentModel::split_until_smooth(IndexRange channels, const SkyPoints& points,
                                       double rounding, const PlanRange& plan) const {
  const auto [lowest, highest] =
      std::ranges::minmax(std::span(sources_.channels).subspan(channels.first, channels.count), {},
                          &Channel::frequency);
  const SpectrumFit fit = {
      term_, lowest, highest, options_.accuracy, rounding, thread_count(options_)};
  // A polynomial would have as many terms as these have channels.
  constexpr std::size_t too_few = 4;
  const bool few = channels.count <= too_few && fit.half_width() > 0;
  const int samples = points.count == 0 ? 1 : few ? 0 : fit.samples_needed(points);
  if (samples > 0 && std::cmp_less_equal(samples, channels.count))
    return plan(channels, fit, samples);
  const std::size_t size = few || samples > 0 ? 1 : divide_up(channels.count, 2);
  for (std::size_t first = channels.first; first < channels.end(); first += size) {
    if (!split_until_smooth({first, std::min(size, channels.end() - first)}, points, rounding,
                            plan))
      return false;
  }
  return true;
}

bool ApparentModel::plan_sources(IndexRange channels) {
  const auto plan_piece = [&](IndexRange piece) {
    SourceIndices members;
    SourceIndices others;
    const auto [lowest, highest] = std::ranges::minmax(
        std::span(sources_.channels).subspan(piece.first, piece.count), {}, &Channel::frequency);
    for (const std::uint32_t source : in_band_at(sources_, piece.first)) {
      const bool rough = needs_direct_sum(sources_.batch_of(source).shape) ||
                         sources_.brightness[source].bends_between(
                             lowest.frequency, highest.frequency, sources_.terms.data());
      (rough ? others : members).push_back(source);
    }
    const auto plan = [&](IndexRange some, const SpectrumFit& fit, int samples) {
      return plan_sources(members, some, fit, samples);
    };
    return split_until_smooth(piece, SkyPoints::of(sources_, members, observation_), 0x1p-52,
                              plan) &&
           (others.empty() ||
            take_({.channels = piece,
                   .rough_sources = std::make_shared<Sources>(sources_.subset(others))}));
  };
  return std::ranges::all_of(
      between_breaks(sources_, channels, term_.term.properties().frequency_breaks), plan_piece);
}

bool ApparentModel::plan_sources(const SourceIndices& members, IndexRange channels,
                                 const SpectrumFit& fit, int samples) {
  FittedSpectra spectra(members.size(), samples);
  const auto keep = [&](std::size_t point, std::size_t plane, std::span<const double> powers) {
    std::ranges::copy(powers, &spectra.powers[(4 * point + plane) * spectra.stride]);
    spectra.counts[4 * point + plane] = static_cast<std::uint8_t>(powers.size());
  };
  SourceIndices rough;
  for (const std::size_t point :
       fit.fit(SkyPoints::of(sources_, members, observation_), samples, keep))
    rough.push_back(members[point]);

  // A source has one spectrum, so unless they are flat each Stokes parameter has its own plan.
  std::vector<Sources> skies;
  const std::size_t together = samples == 1 ? 4 : 1;
  for (std::size_t plane = 0; plane < 4; plane += together) {
    Sources sky = with_spectra(sources_, members, spectra, fit, {plane, together}, observation_);
    if (!sky.sources.empty() || (skies.empty() && plane + together == 4))
      skies.push_back(std::move(sky));
  }
  for (std::size_t index = 0; index < skies.size(); ++index) {
    if (!give(std::move(skies[index]), channels, index == 0, skies.size())) return false;
  }
  return rough.empty() ||
         take_({.channels = channels,
                .rough_sources = std::make_shared<Sources>(sources_.subset(rough))});
}

bool ApparentModel::plan_image(const Image& image, IndexRange channels) {
  const std::vector<std::uint32_t> pixels = pixels_with_flux(image);
  if (pixels.empty()) return true;
  // The pixels are floats.
  constexpr double rounding = 0x1p-25;
  if (SpectrumFit::share * options_.accuracy < 4 * rounding)
    return take_({.channels = channels, .rough_pixels = image});

  const auto plan = [&](IndexRange some, const SpectrumFit& fit, int samples) {
    const std::size_t planes = term_.term.properties().scalar ? 1 : 4;
    const std::size_t bytes_each = planes * samples * sizeof(float) + 40;
    const std::size_t rows = std::max<std::size_t>(options_.memory / bytes_each / image.width, 1);
    for (auto next = pixels.begin(); next != pixels.end();) {
      const auto end =
          std::lower_bound(next, pixels.end(), (*next / image.width + rows) * image.width);
      if (!plan_pixels(image, {std::exchange(next, end), end}, some, fit, samples)) return false;
    }
    return true;
  };
  std::vector<double> breaks = term_.term.properties().frequency_breaks;
  breaks.insert(breaks.end(), {image.band_start, image.band_end});
  return std::ranges::all_of(between_breaks(sources_, channels, breaks), [&](IndexRange piece) {
    const double frequency = sources_.channels[piece.first].frequency;
    return frequency < image.band_start || frequency >= image.band_end ||
           split_until_smooth(piece, SkyPoints::of(image, pixels, observation_), rounding, plan);
  });
}

bool ApparentModel::plan_pixels(const Image& image, std::span<const std::uint32_t> pixels,
                                IndexRange channels, const SpectrumFit& fit, int samples) {
  Image apparent = rows_around(image, pixels);
  apparent.reference_frequency = fit.middle();
  apparent.frequency_scale = fit.half_width();
  const std::size_t start = pixels.front() / image.width * image.width;
  // Each is made by the first pixel that needs it.
  std::vector<std::vector<float>> planes(std::size_t{4} * samples);
  std::vector<std::once_flag> made(planes.size());
  const auto keep = [&](std::size_t point, std::size_t plane, std::span<const double> powers) {
    for (std::size_t power = 0; power < powers.size(); ++power) {
      const std::size_t at = plane * samples + power;
      std::call_once(made[at], [&] { planes[at].resize(apparent.width * apparent.height); });
      planes[at][pixels[point] - start] = static_cast<float>(powers[power]);
    }
  };
  std::vector<std::uint32_t> rough;
  for (const std::size_t point : fit.fit(SkyPoints::of(image, pixels, observation_), samples, keep))
    rough.push_back(pixels[point]);
  for (std::size_t at = 0; at < planes.size(); ++at) {
    if (planes[at].empty()) continue;
    apparent.coefficients[at / samples].push_back(
        std::make_shared<std::vector<float>>(std::move(planes[at])));
  }

  if (const std::size_t bytes = bytes_of(apparent); bytes > 0) {
    Options options = options_for(channels, 1);
    if (kept_) options.memory = PlanMemory{options.memory}.for_some(apparent.height, image.height);
    if (!give(plan_model({.images = {apparent}}, observation_for(channels), options), channels,
              false, bytes)) {
      return false;
    }
  }
  if (rough.empty()) return true;
  const Image left = only_pixels(image, rough);
  return take_({.channels = channels, .bytes = bytes_of(left), .rough_pixels = left});
}

bool ApparentModel::give(Sources sources, IndexRange channels, bool first, std::size_t parts) {
  const auto own = std::span(sources_.channels).subspan(channels.first, channels.count);
  sources.channels.assign(own.begin(), own.end());
  // The sources, and their methods' tables.
  const std::size_t bytes = 2 * (sources.sources.size() * (sizeof(Source) + sizeof(Brightness)) +
                                 sources.terms.size() * sizeof(double));
  return give(skymodel::plan_sources(std::make_shared<const Sources>(std::move(sources)),
                                     options_for(channels, parts)),
              channels, first, bytes);
}

bool ApparentModel::give(PlannedModel planned, IndexRange channels, bool first, std::size_t bytes) {
  // The first part that has any work chooses the device for all.
  if (options_.device == "auto" && bytes > 0) options_.device = planned.device;
  return take_({channels, first, bytes, std::move(planned)});
}

Observation ApparentModel::observation_for(IndexRange channels) const {
  Observation some = observation_;
  some.jones.clear();
  for (std::vector<double>* list : {&some.frequencies, &some.channel_widths}) {
    if (list->size() < channels.end()) continue;
    list->resize(channels.end());
    list->erase(list->begin(), list->begin() + static_cast<std::ptrdiff_t>(channels.first));
  }
  return some;
}

Options ApparentModel::options_for(IndexRange channels, std::size_t parts) const {
  Options options = options_;
  options.accuracy *= 1 - SpectrumFit::share;
  if (!kept_) return options;
  options.memory =
      PlanMemory{options.memory}.for_some(channels.count, sources_.channels.size() * parts);
  return options;
}

}  // namespace skymodel
