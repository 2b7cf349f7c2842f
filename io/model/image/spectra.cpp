#include "io/model/image/spectra.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "io/model/image/polynomial.hpp"

namespace skymodel::io {
namespace {

/// Above this, a polynomial through evenly spaced planes swings widely near the ends of the band.
constexpr int highest_default_order = 4;
constexpr std::size_t most_values_held = std::size_t{1} << 32;

/// Reads slices, keeping the last file open for the next.
class SliceReader {
 public:
  explicit SliceReader(std::size_t pixels) : stored_(pixels) {}

  Pixels read(const ImageSlice& slice) {
    Pixels sum(stored_.size());
    for (const PlaneShare& share : slice.shares) {
      at_place(quote(share.file->path.string()), [&] { load(share); });
      const float scale = share.weight * share.file->jansky;
      for (std::size_t pixel = 0; pixel < sum.size(); ++pixel) {
        sum[pixel] += std::isnan(stored_[pixel]) ? 0 : scale * stored_[pixel];
      }
    }
    return sum;
  }

 private:
  void load(const PlaneShare& share) {
    if (share.file != file_) {
      file_ = share.file;
      fits_.emplace(file_->path).select(file_->hdu);
    }
    fits_->read_pixels(share.index * stored_.size(), stored_);
  }

  const ImageFile* file_ = nullptr;
  std::optional<FitsFile> fits_;
  Pixels stored_;
};

bool has_flux(const ImageSlice& slice) {
  return std::ranges::any_of(slice.shares,
                             [](const PlaneShare& it) { return it.plane().pixels.filled > 0; });
}

double total_of(const ImageSlice& slice, double PixelSurvey::*sum) {
  double total = 0;
  for (const PlaneShare& share : slice.shares) {
    const float weight = sum == &PixelSurvey::sum ? share.weight : std::abs(share.weight);
    total += weight * share.file->jansky * share.plane().pixels.*sum;
  }
  return total;
}

/// Midway between two neighbours' bands, or between their centres if the bands are not credible.
double edge_between(const ImageSlice& low, const ImageSlice& high) {
  const double middle = (low.frequency + high.frequency) / 2;
  const double edge = middle + (low.bandwidth - high.bandwidth) / 4;
  return edge > low.frequency && edge < high.frequency ? edge : middle;
}

void note_coverage(const ImageSet& set, ModelImage& image, ModelFile& model) {
  double lowest = INFINITY;
  double highest = 0;
  for (const auto& slices : set.slices) {
    if (slices.empty() || slices.front().frequency == 0) continue;
    lowest = std::min(lowest, slices.front().frequency);
    highest = std::max(highest, slices.back().frequency);
    if (slices.size() == 1) continue;
    const auto reach = [](const ImageSlice& outer, const ImageSlice& inner) {
      return (outer.bandwidth > 0 ? outer.bandwidth : std::abs(outer.frequency - inner.frequency)) /
             2;
    };
    double start = slices.front().frequency - reach(slices.front(), slices[1]);
    double end = slices.back().frequency + reach(slices.back(), slices[slices.size() - 2]);
    // Every parameter must be covered.
    const auto [others_start, others_end] = model.covered_band.value_or(std::pair(0.0, end));
    model.covered_band = {std::max(start, others_start), std::min(end, others_end)};
  }
  if (highest == 0) return;
  model.stated_frequency = image.centre_frequency = (lowest + highest) / 2;
  image.half_span = (highest - lowest) / 2;
}

int order_for(std::size_t planes, const ModelOptions& options) {
  const int through_all = static_cast<int>(planes) - 1;
  if (through_all == 0 || !options.image_order) return std::min(through_all, highest_default_order);
  const int highest = std::min(through_all, static_cast<int>(limits::spectral_terms));
  if (*options.image_order < 0 || *options.image_order > highest) {
    fail(ErrorKind::input, "--image-order is {}, but {} planes allow an order from 0 to {}",
         *options.image_order, planes, highest);
  }
  return *options.image_order;
}

/// Refuses a bad order, and an image that would not fit in memory, before any is taken.
void require_loadable(const ImageSet& set, const ModelOptions& options) {
  if (options.image_steps && options.image_order) {
    fail(ErrorKind::usage, "steps have no order; give --image-steps or --image-order, not both");
  }
  std::size_t planes = 0;
  for (const auto& slices : set.slices) {
    if (slices.empty()) continue;
    planes += options.image_steps ? std::ranges::count_if(slices, has_flux)
                                  : order_for(slices.size(), options) + 1;
  }
  if (planes * set.geometry.pixels() > most_values_held) {
    fail(ErrorKind::unsupported,
         "the model needs {} planes of {} pixels in memory, and the limit is {} pixels in all; "
         "split it up",
         planes, set.geometry.pixels(), most_values_held);
  }
}

void load_steps(const ImageSet& set, SliceReader& reader, ModelImage& image) {
  std::map<std::pair<double, double>, ImageLayer> layers;
  for (std::size_t parameter = 0; parameter < set.slices.size(); ++parameter) {
    const auto& slices = set.slices[parameter];
    for (std::size_t j = 0; j < slices.size(); ++j) {
      if (!has_flux(slices[j])) continue;
      ImageLayer band;
      if (j > 0) band.band_start = edge_between(slices[j - 1], slices[j]);
      if (j + 1 < slices.size()) band.band_end = edge_between(slices[j], slices[j + 1]);
      ImageLayer& layer = layers.try_emplace({band.band_start, band.band_end}, band).first->second;
      layer.coefficients[parameter].push_back(reader.read(slices[j]));
    }
  }
  for (auto& entry : layers) image.layers.push_back(std::move(entry.second));
}

/// A polynomial of some order, for the slices of one Stokes parameter.
class SpectralFit {
 public:
  SpectralFit(const std::vector<ImageSlice>& slices, int order, const ModelImage& image)
      : slices_(slices) {
    for (const ImageSlice& slice : slices) {
      t_.push_back(order == 0 ? 0 : (slice.frequency - image.centre_frequency) / image.half_span);
    }
    weights_ = polynomial_weights(t_, order);
  }

  /// It fits the differences from the first slice, so that float rounds only those, and a pixel
  /// that is the same in all stays flat.
  std::vector<Pixels> coefficients(SliceReader& reader) const {
    const Pixels first = reader.read(slices_[0]);
    std::vector planes(weights_[0].size(), Pixels(first.size()));
    for (std::size_t j = 1; j < slices_.size(); ++j) {
      const Pixels slice = reader.read(slices_[j]);
      for (std::size_t pixel = 0; pixel < slice.size(); ++pixel) {
        const double change = static_cast<double>(slice[pixel]) - first[pixel];
        if (change == 0) continue;
        for (std::size_t k = 0; k < planes.size(); ++k) {
          planes[k][pixel] = static_cast<float>(planes[k][pixel] + weights_[j][k] * change);
        }
      }
    }
    for (std::size_t pixel = 0; pixel < first.size(); ++pixel) planes[0][pixel] += first[pixel];
    return planes;
  }

  /// The most that it misses a slice's total flux by, over the largest sum of absolute fluxes.
  double misfit() const {
    std::vector<double> totals(weights_[0].size());
    double scale = 0;
    for (std::size_t j = 0; j < slices_.size(); ++j) {
      const double total = total_of(slices_[j], &PixelSurvey::sum);
      for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += weights_[j][k] * total;
      scale = std::max(scale, total_of(slices_[j], &PixelSurvey::absolute_sum));
    }
    double worst = 0;
    for (std::size_t j = 0; j < slices_.size(); ++j) {
      double fitted = 0;
      for (std::size_t k = totals.size(); k-- > 0;) fitted = fitted * t_[j] + totals[k];
      worst = std::max(worst, std::abs(fitted - total_of(slices_[j], &PixelSurvey::sum)));
    }
    return worst / scale;
  }

 private:
  const std::vector<ImageSlice>& slices_;
  std::vector<double> t_;
  std::vector<std::vector<double>> weights_;
};

void load_polynomials(const ImageSet& set, const ModelOptions& options, SliceReader& reader,
                      ModelImage& image, ModelFile& model) {
  ImageLayer& layer = image.layers.emplace_back();
  for (std::size_t parameter = 0; parameter < set.slices.size(); ++parameter) {
    const auto& slices = set.slices[parameter];
    if (std::ranges::none_of(slices, has_flux)) continue;
    const int order = order_for(slices.size(), options);
    const SpectralFit fit(slices, order, image);
    layer.coefficients[parameter] = fit.coefficients(reader);
    if (slices.size() == 1) continue;

    model.image_order = std::max(order, model.image_order.value_or(0));
    const auto empty = std::ranges::find_if_not(slices, has_flux);
    if (parameter == 0 && empty != slices.end()) {
      model.warnings.push_back(fmt::format(
          "its plane at {:.9g} MHz is all zero, and the polynomial across frequency follows that; "
          "leave the plane out if it had no data",
          empty->frequency / 1e6));
    }
    if (const double misfit = fit.misfit(); !options.image_order && misfit > 1e-3) {
      model.warnings.push_back(fmt::format(
          "each pixel of {} is a fit of order {} to {} planes, which misses a plane's flux by up "
          "to {:.2g}%; --image-order sets the order, and --image-steps takes each plane as it is",
          "IQUV"[parameter], order, slices.size(), 100 * misfit));
    }
  }
}

}  // namespace

ModelImage load_image(const ImageSet& set, const ModelOptions& options, ModelFile& model) {
  at_place(quote(set.path.string()), [&] { require_loadable(set, options); });
  ModelImage image = {set.geometry};
  note_coverage(set, image, model);
  model.single_hand = set.single_hand;
  SliceReader reader(set.geometry.pixels());
  if (options.image_steps) {
    load_steps(set, reader, image);
    model.steps =
        std::max(1.0, static_cast<double>(std::ranges::count_if(set.slices[0], has_flux)));
  } else {
    load_polynomials(set, options, reader, image, model);
  }
  return image;
}

}  // namespace skymodel::io
