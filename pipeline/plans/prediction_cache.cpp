#include "pipeline/plans/prediction_cache.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "cpu/correlations.hpp"
#include "cpu/grid/uvw_grid.hpp"
#include "engine/options.hpp"
#include "io/hash.hpp"
#include "pipeline/plans/scratch_file.hpp"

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

IndexRange hull_of(const IndexRange& a, const IndexRange& b) {
  const std::size_t first = std::min(a.first, b.first);
  return {first, std::max(a.end(), b.end()) - first};
}

/// Each plane's channels are adjacent, as the correlation stage takes them.
template <typename Sample>
View<Sample, 3> planes_in(void* memory, const std::array<std::size_t, 3>& shape) {
  const auto plane = static_cast<std::ptrdiff_t>(shape[1] * sizeof(Sample));
  return {static_cast<Sample*>(memory),
          shape,
          {plane * static_cast<std::ptrdiff_t>(shape[2]), sizeof(Sample), plane}};
}

}  // namespace

PredictionCache::PredictionCache(Plans& plans, const Selection& selection,
                                 const FileOptions& options)
    : plans_(plans),
      selection_(selection),
      threads_(thread_count(options.compute)),
      in_double_(options.compute.accuracy < 1e-6),
      rows_(selection.description.fields.size()) {
  std::size_t listed = 0;
  selection.visit_rows([&](const RowLabel& row, std::size_t number) {
    const Baseline it = baseline_in(row);
    if (!it.usable() || !selection.is_read_here(number)) return;
    rows_[row.field].push_back(
        {{it.u, it.v, it.w}, number, row.setup ? static_cast<int>(*row.setup) : -1});
    listed += bytes_per_listed_row;
  });
  for (std::vector<Row>& rows : rows_) rows.shrink_to_fit();
  const std::size_t memory = JobMemory{options.memory}.prediction_cache();
  bytes_for_each_ =
      (memory - std::min(listed, memory)) / selection.fields.size() / plans.groups().size();
  if (plans.first().all_at_once) predict_everything();
}

void PredictionCache::predict_everything() {
  for (const Field* field : selection_.fields) {
    for (std::size_t group = 0; group < plans_.groups().size(); ++group) {
      const PlanKey key = {static_cast<std::size_t>(field - selection_.description.fields.data()),
                           plans_.groups()[group].setups.front()};
      renew(stretches_[{key.field, group}], key,
            {0, rows_[key.field].size(), {0, plans_.groups()[group].channels}});
    }
  }
}

/// Takes the rows that are needed, and those after them that fit. Returns the uvw of each place.
std::vector<double> PredictionCache::lay_out(Stretch& stretch, const PlanKey& key, const Need& need,
                                             std::size_t cell_bytes) const {
  const std::vector<Row>& rows = rows_[key.field];
  const auto fits = [&](std::size_t places, const IndexRange& channels) {
    return places * (channels.count * cell_bytes + bytes_per_place) <= bytes_for_each_;
  };
  const Plans::SetupPlace& own = plans_.place_of(key.setup);
  stretch.first_row = need.first_row;
  stretch.places.clear();
  // Where each row has every setup, the file is read through once for each setup or strip.
  const IndexRange all = {0, plans_.groups()[own.group].channels};
  const bool every_setup = !rows.empty() && rows.front().setup < 0;
  stretch.channels = every_setup && fits(rows.size(), all) ? all : need.channels;

  std::unordered_map<Triple, std::size_t, UvwHash> places;
  std::vector<double> uvw;
  for (std::size_t index = need.first_row; index < rows.size(); ++index) {
    const Row& row = rows[index];
    const Plans::SetupPlace& place = row.setup < 0 ? own : plans_.place_of(row.setup);
    if (place.group != own.group) {
      stretch.places.push_back(0);
      continue;
    }
    const IndexRange channels =
        row.setup < 0 ? stretch.channels : hull_of(stretch.channels, place.channels);
    const auto [found, is_new] = places.try_emplace(row.uvw, places.size());
    if (index > need.last_row && !fits(places.size(), channels)) break;
    if (is_new) uvw.insert(uvw.end(), row.uvw.begin(), row.uvw.end());
    stretch.places.push_back(found->second);
    stretch.channels = channels;
  }
  return uvw;
}

void PredictionCache::renew(Stretch& stretch, const PlanKey& key, const Need& need) {
  const std::size_t planes = plans_.correlations(key.setup).size();
  const std::size_t cell_bytes = planes * (in_double_ ? 16 : 8);
  std::vector<double> uvw = lay_out(stretch, key, need, cell_bytes);
  if (uvw.empty()) uvw.resize(3);  // A plan that takes all at once is called even so.
  const std::array shape = {uvw.size() / 3, stretch.channels.count, planes};

  const std::size_t bytes = shape[0] * shape[1] * cell_bytes;
  stretch.memory.reset();
  stretch.memory = plans_.first().all_at_once && bytes > bytes_for_each_ ? map_scratch_file(bytes)
                                                                         : cpu::zeroed_pages(bytes);
  if (in_double_) {
    stretch.values = planes_in<std::complex<double>>(stretch.memory.get(), shape);
  } else {
    stretch.values = planes_in<std::complex<float>>(stretch.memory.get(), shape);
  }
  const VisibilityBlock block = {.uvw = View<const double, 2>(uvw.data(), {shape[0], 3}),
                                 .data = stretch.values,
                                 .first_channel = stretch.channels.first};
  plans_.plan_for(key)->predict(block);
}

void PredictionCache::predict(const Block& block, const RowGroup& group,
                              const VisibilityBlock& request) {
  const std::vector<Row>& rows = rows_[group.key.field];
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

  const Plans::SetupPlace& place = plans_.place_of(group.key.setup);
  const IndexRange wanted = {place.channels.first + request.first_channel, shape_of(request)[1]};
  Stretch& stretch = stretches_[{group.key.field, place.group}];
  if (indices.front() < stretch.first_row ||
      indices.back() >= stretch.first_row + stretch.places.size() ||
      hull_of(stretch.channels, wanted).count > stretch.channels.count) {
    renew(stretch, group.key, {index_from(0), indices.back(), wanted});
  }

  const StokesPlanes planes = plans_.stokes_planes(group.key.setup);
  const CorrelationStage stage(planes);
#pragma omp parallel for num_threads(threads_) if (indices.size() > 32)
  for (std::size_t row = 0; row < indices.size(); ++row) {
    std::visit(
        [&]<typename Real>(const View<std::complex<Real>, 3>& values) {
          const auto& first = values(stretch.places[indices[row] - stretch.first_row],
                                     wanted.first - stretch.channels.first, 0);
          const cpu::RowSums<Real> sums = {row,
                                           baseline_of(request, row),
                                           {0, wanted.count},
                                           reinterpret_cast<const Real*>(&first),
                                           2 * stretch.channels.count};
          cpu::store_correlations(stage, sums, request, Operation::predict);
        },
        stretch.values);
  }
}

}  // namespace skymodel::io
