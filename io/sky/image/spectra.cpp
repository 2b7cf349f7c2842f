#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <optional>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "io/sky/image/sets.hpp"

namespace skymodel::io {
namespace {

/// Above this, a polynomial through evenly spaced planes swings widely near the ends of the band.
constexpr int highest_default_order = 4;
constexpr std::size_t most_values_held = std::size_t{1} << 32;

/// Reads slices, keeping the last file open for the next.
class SliceReader {
 public:
  /// In Jy. Blank pixels are 0.
  Image::Pixels read(const ImageSlice& slice, int term = 0) {
    std::vector<WeightedPlane> parts = slice.parts;
    std::erase_if(parts, [&](const WeightedPlane& it) { return it.plane().term != term; });
    if (parts.size() == 1 && parts.front().weight == 1) return load(parts.front());
    std::vector<float> sum(slice.parts.front().file->geometry.pixels());
    for (const WeightedPlane& part : parts) {
      const Image::Pixels plane = load(part);
      const float weight = part.weight;
      std::ranges::transform(sum, *plane, sum.begin(),
                             [=](float total, float value) { return total + weight * value; });
    }
    return shared_plane(std::move(sum));
  }

 private:
  Image::Pixels load(const WeightedPlane& part) {
    if (part.file->sole_plane) return part.file->sole_plane;
    // Fresh memory costs more than reading does.
    if (buffer_.use_count() != 1) {
      buffer_ = std::make_shared<std::vector<float>>(part.file->geometry.pixels());
    }
    at_place(quote(part.file->path.string()), [&] {
      if (part.file != file_) {
        file_ = part.file;
        fits_ = open_image(file_->path);
        fits_->select(file_->hdu);
      }
      file_->read_plane(*fits_, part.index, *buffer_);
    });
    scale_pixels(*buffer_, file_->jansky);
    return buffer_;
  }

  const ImageFile* file_ = nullptr;
  std::unique_ptr<FitsFile> fits_;
  std::shared_ptr<std::vector<float>> buffer_;
};

bool has_flux(const ImageSlice& slice) {
  return std::ranges::any_of(
      slice.parts, [](const WeightedPlane& it) { return it.plane().pixels.non_zero > 0; });
}

/// Midway between two neighbours' bands, or between their centres if the bands are not credible.
double edge_between(const ImageSlice& low, const ImageSlice& high) {
  const double middle = (low.frequency + high.frequency) / 2;
  const double edge = middle + (low.bandwidth - high.bandwidth) / 4;
  return edge > low.frequency && edge < high.frequency ? edge : middle;
}

/// A plane that states no width reaches halfway to its neighbours.
PlaneBands bands_of(const std::vector<ImageSlice>& slices) {
  PlaneBands bands;
  for (std::size_t j = 0; j < slices.size(); ++j) {
    const double centre = slices[j].frequency;
    double below = j > 0 ? centre - slices[j - 1].frequency : 0;
    double above = j + 1 < slices.size() ? slices[j + 1].frequency - centre : below;
    if (j == 0) below = above;
    if (slices[j].bandwidth > 0) below = above = slices[j].bandwidth;
    bands.emplace_back(centre - below / 2, centre + above / 2);
  }
  return bands;
}

void note_coverage(const ImageSet& set, Image& image, ModelFile& model) {
  double lowest = INFINITY;
  double highest = 0;
  for (const auto& slices : set.slices) {
    if (slices.empty() || slices.front().frequency == 0) continue;
    lowest = std::min(lowest, slices.front().frequency);
    highest = std::max(highest, slices.back().frequency);
    const PlaneBands& bands = model.plane_bands.emplace_back(bands_of(slices));
    if (slices.size() == 1) continue;
    const double start = bands.front().first;
    const double end = bands.back().second;
    // Every parameter must be covered.
    const auto [others_start, others_end] = model.covered_band.value_or(std::pair(0.0, end));
    model.covered_band = {std::max(start, others_start), std::min(end, others_end)};
  }
  if (highest == 0) return;
  model.stated_frequency = image.reference_frequency = (lowest + highest) / 2;
  // This keeps the coefficients within float.
  image.frequency_scale = (highest - lowest) / 2;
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
    planes += slices.front().highest_term();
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

/// `blank` has no planes.
std::vector<Image> load_steps(const ImageSet& set, const Image& blank) {
  SliceReader reader;
  std::map<std::pair<double, double>, Image> by_band;
  for (std::size_t parameter = 0; parameter < set.slices.size(); ++parameter) {
    const auto& slices = set.slices[parameter];
    for (std::size_t j = 0; j < slices.size(); ++j) {
      if (!has_flux(slices[j])) continue;
      Image band = blank;
      if (j > 0) band.band_start = edge_between(slices[j - 1], slices[j]);
      if (j + 1 < slices.size()) band.band_end = edge_between(slices[j], slices[j + 1]);
      Image& image = by_band.try_emplace({band.band_start, band.band_end}, band).first->second;
      image.coefficients[parameter].push_back(reader.read(slices[j]));
    }
  }
  std::vector<Image> images;
  images.reserve(by_band.size());
  for (auto& entry : by_band) images.push_back(std::move(entry.second));
  return images;
}

/// A polynomial, both as its coefficients and as its values at the points.
struct Basis {
  std::vector<double> coefficients;
  std::vector<double> values;

  double dot(const Basis& other) const {
    return std::inner_product(values.begin(), values.end(), other.values.begin(), 0.0);
  }

  void subtract(double factor, const Basis& other) {
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
      coefficients[k] -= factor * other.coefficients[k];
    }
    for (std::size_t j = 0; j < values.size(); ++j) values[j] -= factor * other.values[j];
  }
};

/// The least-squares polynomial of an order, for any values y at the points t: the coefficient of
/// t^k is the sum of weights[j][k] y[j]. The points are distinct, lie in [-1, 1] and are more than
/// the order.
///
/// The fit is the sum of the projections on polynomials that are orthogonal over the points. Each
/// is t times the one before, less its overlap with all the earlier ones. The normal equations
/// would lose twice the digits.
std::vector<std::vector<double>> polynomial_weights(const std::vector<double>& t, int order) {
  std::vector weights(t.size(), std::vector<double>(order + 1));
  std::vector<Basis> earlier;
  Basis basis = {std::vector<double>(order + 1), std::vector<double>(t.size(), 1)};
  basis.coefficients[0] = 1;
  for (int power = 0; power <= order; ++power) {
    for (const Basis& other : earlier) basis.subtract(basis.dot(other) / other.dot(other), other);
    const double norm = basis.dot(basis);
    for (std::size_t j = 0; j < t.size(); ++j) {
      for (int k = 0; k <= power; ++k) {
        weights[j][k] += basis.coefficients[k] * basis.values[j] / norm;
      }
    }
    earlier.push_back(basis);
    basis.coefficients.pop_back();
    basis.coefficients.insert(basis.coefficients.begin(), 0);
    for (std::size_t j = 0; j < t.size(); ++j) basis.values[j] *= t[j];
  }
  return weights;
}

/// A polynomial of some order, for the slices of one Stokes parameter.
class SpectralFit {
 public:
  SpectralFit(const std::vector<ImageSlice>& slices, int order, const Image& image)
      : slices_(slices), width_(image.width) {
    for (const ImageSlice& slice : slices) {
      t_.push_back(
          order == 0 ? 0 : (slice.frequency - image.reference_frequency) / image.frequency_scale);
    }
    weights_ = polynomial_weights(t_, order);
  }

  /// It fits the differences from the first slice, so that float rounds only those, and a pixel
  /// that is the same in all stays flat.
  std::vector<Image::Pixels> coefficients(SliceReader& reader) const {
    const Image::Pixels first = reader.read(slices_[0]);
    if (slices_.size() == 1) return {first};
    std::vector<std::vector<float>> sums(weights_[0].size());
    for (std::vector<float>& sum : sums) sum.resize(first->size());
    for (std::size_t j = 1; j < slices_.size(); ++j) {
      const Image::Pixels slice = reader.read(slices_[j]);
      for (std::size_t start = 0; start < first->size(); start += width_) {
        const float* const from = first->data() + start;
        const float* const to = slice->data() + start;
        if (std::memcmp(from, to, width_ * sizeof(float)) == 0) continue;
        for (std::size_t k = 0; k < sums.size(); ++k) {
          float* const sum = sums[k].data() + start;
          const double weight = weights_[j][k];
          for (std::size_t x = 0; x < width_; ++x) {
            sum[x] = static_cast<float>(sum[x] + weight * (static_cast<double>(to[x]) - from[x]));
          }
        }
      }
    }
    std::ranges::transform(sums[0], *first, sums[0].begin(), std::plus());
    std::vector<Image::Pixels> planes;
    planes.reserve(sums.size());
    for (std::vector<float>& sum : sums) planes.push_back(shared_plane(std::move(sum)));
    return planes;
  }

  /// The most that it misses a slice by, over the largest slice. Both are sums of sizes over the
  /// pixels, so that errors in different places cannot cancel.
  double misfit(const std::vector<Image::Pixels>& planes, SliceReader& reader) const {
    double worst = 0;
    double scale = 0;
    for (std::size_t j = 0; j < slices_.size(); ++j) {
      const Image::Pixels stored = reader.read(slices_[j]);
      const std::vector<float>& slice = *stored;
      double missed = 0;
      double flux = 0;
      for (std::size_t pixel = 0; pixel < slice.size(); ++pixel) {
        double fitted = 0;
        for (std::size_t k = planes.size(); k-- > 0;) fitted = fitted * t_[j] + (*planes[k])[pixel];
        if (!std::isfinite(fitted)) continue;
        missed += std::abs(fitted - slice[pixel]);
        flux += std::abs(slice[pixel]);
      }
      worst = std::max(worst, missed);
      scale = std::max(scale, flux);
    }
    return scale > 0 ? worst / scale : 0;
  }

 private:
  const std::vector<ImageSlice>& slices_;
  std::size_t width_;
  std::vector<double> t_;
  std::vector<std::vector<double>> weights_;
};

void load_polynomials(const ImageSet& set, const ModelOptions& options, Image& image,
                      ModelFile& model) {
  SliceReader reader;
  for (std::size_t parameter = 0; parameter < set.slices.size(); ++parameter) {
    const auto& slices = set.slices[parameter];
    if (std::ranges::none_of(slices, has_flux)) continue;
    const int order = order_for(slices.size(), options);
    const SpectralFit fit(slices, order, image);
    image.coefficients[parameter] = fit.coefficients(reader);
    if (slices.size() == 1) continue;

    model.image_order = std::max(order, model.image_order.value_or(0));
    const auto empty = std::ranges::find_if_not(slices, has_flux);
    if (parameter == 0 && empty != slices.end()) {
      model.warnings.push_back(warning(
          "zero-plane",
          "its plane at {:.9g} MHz is all zero, and the polynomial across frequency follows that; "
          "leave the plane out if it had no data",
          empty->frequency / 1e6));
    }
    if (!options.image_order && order + 1 < std::ssize(slices)) {
      model.warnings.push_back(warning(
          "spectral-fit",
          "each pixel of {} is a fit of order {} to {} planes, which misses a plane's pixels by up "
          "to {:.3g}% of the flux; --image-order sets the order, and --image-steps takes each "
          "plane as it is",
          "IQUV"[parameter], order, slices.size(),
          100 * fit.misfit(image.coefficients[parameter], reader)));
    }
  }
  if (options.image_order > 0 && !model.image_order) {
    model.warnings.push_back(
        warning("no-effect", "--image-order has no effect on it, since it has one frequency"));
  }
}

bool is_taylor_series(const ImageSet& set) {
  return std::ranges::any_of(set.slices, [](const std::vector<ImageSlice>& slices) {
    return !slices.empty() && slices.front().highest_term() > 0;
  });
}

void load_taylor_series(const ImageSet& set, const ModelOptions& options, Image& image,
                        ModelFile& model) {
  SliceReader reader;
  image.frequency_scale = image.reference_frequency;
  for (std::size_t parameter = 0; parameter < set.slices.size(); ++parameter) {
    const auto& slices = set.slices[parameter];
    if (std::ranges::none_of(slices, has_flux)) continue;
    const int order = slices.front().highest_term();
    for (int term = 0; term <= order; ++term) {
      image.coefficients[parameter].push_back(reader.read(slices.front(), term));
    }
    model.image_order = std::max(order, model.image_order.value_or(0));
  }
  if (options.image_steps || options.image_order) {
    model.warnings.push_back(
        warning("no-effect", "--image-steps and --image-order have no effect on a Taylor series"));
  }
}

}  // namespace

std::vector<Image> load_images(const ImageSet& set, const ModelOptions& options, ModelFile& model) {
  at_place(quote(set.path.string()), [&] { require_loadable(set, options); });
  const ImageGeometry& grid = set.geometry;
  Image image = {grid.width, grid.height, grid.position_of(0, 0), grid.step_x, grid.step_y};
  note_coverage(set, image, model);
  model.single_hand = set.single_hand;
  if (is_taylor_series(set)) {
    load_taylor_series(set, options, image, model);
    return {image};
  }
  if (options.image_steps) {
    model.steps = std::max(1.0, static_cast<double>(set.slices[0].size()));
    return load_steps(set, image);
  }
  load_polynomials(set, options, image, model);
  return {image};
}

}  // namespace skymodel::io
