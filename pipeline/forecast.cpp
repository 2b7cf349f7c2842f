#include "pipeline/forecast.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/fail.hpp"
#include "core/polarisation.hpp"
#include "io/hash.hpp"

namespace skymodel::io {
namespace {

/// For a row's uvw and place, while a stretch is laid out and predicted.
constexpr std::size_t bytes_per_place = 128;

struct UvwHash {
  std::size_t operator()(const Triple& uvw) const {
    Hash hash;
    hash.add({uvw[0], uvw[1], uvw[2]});
    return hash.value();
  }
};

ChannelSpan hull_of(const ChannelSpan& a, const ChannelSpan& b) {
  const std::size_t first = std::min(a.first, b.first);
  return {first, std::max(a.first + a.count, b.first + b.count) - first};
}

/// What each product sees of an unpolarised source.
std::vector<double> shares_of_intensity(std::vector<Correlation> products,
                                        PolConvention convention) {
  const Planes planes(std::array{true, false, false, false},
                      {.correlations = std::move(products), .convention = convention});
  std::vector<double> shares(planes.mixes.size());
  std::ranges::transform(planes.mixes, shares.begin(),
                         [](const Mix& it) { return it.terms[0].real; });
  return shares;
}

}  // namespace

Forecast::Forecast(Plans& plans, const Selection& selection, int threads)
    : plans_(plans),
      selection_(selection),
      threads_(threads),
      rows_(selection.description.fields.size()),
      bytes_for_each_((plans.forecast_memory() - selection.rows * bytes_per_listed_row) /
                      selection.fields.size() / plans.group_count()) {
  if (selection.fields.size() == 1) {
    rows_[selection.fields.front() - selection.description.fields.data()].reserve(selection.rows);
  }
  selection.visit_rows([&](const RowLabel& row, std::size_t number) {
    const Baseline it = baseline_in(row);
    if (!it.usable()) return;
    rows_[row.field].push_back(
        {{it.u, it.v, it.w}, number, row.band ? static_cast<int>(*row.band) : -1});
  });
}

/// Takes the rows that are needed, and those after them that fit. Returns the uvw of each place.
std::vector<double> Forecast::lay_out(Stretch& stretch, const Scene& scene, const Need& need,
                                      std::size_t cell_bytes) const {
  const std::vector<Row>& rows = rows_[scene.field];
  const auto fits = [&](std::size_t places, const ChannelSpan& channels) {
    return places * (channels.count * cell_bytes + bytes_per_place) <= bytes_for_each_;
  };
  const Plans::BandPlace& own = plans_.place_of(scene.band);
  stretch.first_row = need.first_row;
  stretch.places.clear();
  // Where each row has every band, the file is read through once for each band or strip.
  const ChannelSpan all = {0, plans_.channels_in(own.group)};
  stretch.channels = rows.front().band < 0 && fits(rows.size(), all) ? all : need.channels;

  std::unordered_map<Triple, std::size_t, UvwHash> places;
  std::vector<double> uvw;
  for (std::size_t index = need.first_row; index < rows.size(); ++index) {
    const Row& row = rows[index];
    const Plans::BandPlace& place = row.band < 0 ? own : plans_.place_of(row.band);
    if (place.group != own.group) {
      stretch.places.push_back(0);
      continue;
    }
    const ChannelSpan channels =
        row.band < 0 ? stretch.channels : hull_of(stretch.channels, place.channels);
    const auto [found, is_new] = places.try_emplace(row.uvw, places.size());
    if (index > need.last_row && !fits(places.size(), channels)) break;
    if (is_new) uvw.insert(uvw.end(), row.uvw.begin(), row.uvw.end());
    stretch.places.push_back(found->second);
    stretch.channels = channels;
  }
  return uvw;
}

template <typename Sample>
void Forecast::renew(Stretch& stretch, const Scene& scene, const Need& need) {
  const std::size_t products = plans_.give_intensity() ? 1 : plans_.products(scene.band).size();
  const std::vector<double> uvw = lay_out(stretch, scene, need, products * sizeof(Sample));
  const std::array shape = {uvw.size() / 3, stretch.channels.count, products};
  auto& values = stretch.values.emplace<std::vector<Sample>>(shape[0] * shape[1] * shape[2]);
  plans_.predictor_for(scene).predict({.uvw = View<const double, 2>(uvw.data(), {shape[0], 3}),
                                       .data = View<Sample, 3>(values.data(), shape),
                                       .first_channel = stretch.channels.first});
}

template <typename Sample>
void Forecast::predict(const Block& block, const BlockChannels& channels, const RowGroup& group,
                       Sample* predicted) {
  const std::vector<Row>& rows = rows_[group.scene.field];
  const auto index_from = [&](std::size_t row) -> std::size_t {
    return std::ranges::lower_bound(rows, block.row_number(row), {}, &Row::number) - rows.begin();
  };
  std::vector<std::size_t> indices;
  for (const std::size_t row : group.rows) {
    const Baseline read = baseline_in(block, row);
    const std::size_t index = indices.emplace_back(index_from(row));
    if (index < rows.size() && rows[index].uvw == Triple{read.u, read.v, read.w}) continue;
    fail(ErrorKind::input, "{}: row {} changed while the file was being read",
         selection_.description.path.string(), block.row_number(row));
  }

  const Plans::BandPlace& place = plans_.place_of(group.scene.band);
  const ChannelSpan wanted = {place.channels.first + channels.first, channels.count};
  Stretch& stretch = stretches_[{group.scene.field, place.group}];
  if (indices.front() < stretch.first_row ||
      indices.back() >= stretch.first_row + stretch.places.size() ||
      hull_of(stretch.channels, wanted).count > stretch.channels.count) {
    renew<Sample>(stretch, group.scene, {index_from(0), indices.back(), wanted});
  }

  const std::vector<double> shares =
      shares_of_intensity(plans_.products(group.scene.band), selection_.convention);
  const std::size_t width = channels.count * shares.size();
  const std::size_t stored = plans_.give_intensity() ? 1 : shares.size();
  const Sample* const values = std::get<std::vector<Sample>>(stretch.values).data() +
                               (wanted.first - stretch.channels.first) * stored;
#pragma omp parallel for num_threads(threads_) if (indices.size() > 32)
  for (std::size_t row = 0; row < indices.size(); ++row) {
    const Sample* const from =
        values + stretch.places[indices[row] - stretch.first_row] * stretch.channels.count * stored;
    Sample* const to = predicted + row * width;
    if (!plans_.give_intensity()) {
      std::copy_n(from, width, to);
      continue;
    }
    for (std::size_t product = 0; product < shares.size(); ++product) {
      const auto share = static_cast<typename Sample::value_type>(shares[product]);
      for (std::size_t channel = 0; channel < channels.count; ++channel) {
        to[channel * shares.size() + product] = share == 0 ? Sample() : share * from[channel];
      }
    }
  }
}

template void Forecast::predict(const Block&, const BlockChannels&, const RowGroup&,
                                std::complex<float>*);
template void Forecast::predict(const Block&, const BlockChannels&, const RowGroup&,
                                std::complex<double>*);

}  // namespace skymodel::io
