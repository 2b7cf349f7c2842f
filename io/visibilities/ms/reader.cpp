#include "io/visibilities/ms/reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "core/base/memory_budget.hpp"
#include "io/visibilities/ms/header.hpp"

namespace skymodel::io::ms {
namespace {

using Sample = std::complex<float>;

/// The pipeline's bytes, and the sink's copy of the rows that it keeps.
constexpr std::size_t sample_cost = bytes_per_sample(sizeof(Sample)) + sizeof(Sample);

/// casacore's bool is a byte that is 0 or 1.
bool* as_bools(std::uint8_t* bytes) {
  return reinterpret_cast<bool*>(bytes);
}

/// Fills undefined cells with zeros, and tells `undefined` their indices.
template <typename Value, typename Undefined>
void read_cells(const Column& column, const Block& block, const CellShape& shape, Value* values,
                Undefined undefined) {
  const std::size_t width = shape[0] * shape[1];
  in_runs(
      block.row_numbers,
      [&](std::size_t index) { return require_shape(column, block.row_numbers[index], shape); },
      [&](std::size_t index, IndexRange rows, bool defined) {
        if (defined) return column.read(rows, shape, values + index * width);
        std::fill_n(values + index * width, rows.count * width, Value());
        undefined(index * width, rows.count * width);
      });
}

}  // namespace

Reader::Reader(const Table& set, const Header& header)
    : set_(set), header_(header), stretch_(header.description.setups.size()) {
  if (set.has("WEIGHT_SPECTRUM")) weight_spectra_ = set["WEIGHT_SPECTRUM"];
  if (!header.model_column.empty()) model_ = set[header.model_column];
}

std::vector<double> Reader::uvw_of(IndexRange rows) const {
  const CellShape shape = {3};
  std::vector<std::size_t> numbers(rows.count);
  std::iota(numbers.begin(), numbers.end(), rows.first);
  std::vector<double> uvw(3 * rows.count, NAN);
  in_runs(
      numbers, [&](std::size_t index) { return require_shape(uvw_, numbers[index], shape); },
      [&](std::size_t index, IndexRange run, bool defined) {
        if (defined) uvw_.read(run, shape, &uvw[3 * index]);
      });
  for (double& value : uvw) value *= to_metres_;
  return uvw;
}

std::vector<RowLabel> Reader::labels_of(IndexRange rows, bool with_uvw) const {
  const auto setup = scalars<int>(setup_ids_, rows);
  const auto field = scalars<int>(field_ids_, rows);
  const auto first = scalars<int>(first_antennas_, rows);
  const auto second = scalars<int>(second_antennas_, rows);
  std::vector<double> time = scalars<double>(times_, rows);
  for (double& days : time) {
    days *= to_days_;
    if (ahead_of_tai_) days = utc_from_tai(days - *ahead_of_tai_ / seconds_in_a_day);
  }
  const auto interval = scalars<double>(intervals_, rows);
  const std::vector<double> uvw =
      with_uvw ? uvw_of(rows) : std::vector<double>(3 * rows.count, NAN);
  const auto antennas = static_cast<std::int32_t>(header_.description.antennas.size());
  const auto index_of = [&](int id) {
    return antennas == 0 || (id >= 0 && id < antennas) ? id : antennas;
  };
  std::vector<RowLabel> labels(rows.count);
  for (std::size_t index = 0; index < rows.count; ++index) {
    labels[index] = {.field = header_.field_of.at(field[index]),
                     .setup = header_.setup_of.at(setup[index]),
                     .time = time[index],
                     .autocorrelation = first[index] == second[index],
                     .uvw = {uvw[3 * index], uvw[3 * index + 1], uvw[3 * index + 2]},
                     .antenna1 = index_of(first[index]),
                     .antenna2 = index_of(second[index]),
                     .interval = interval[index] > 0 ? interval[index] * to_seconds_ : NAN};
  }
  return labels;
}

void Reader::survey(IndexRange rows, const std::function<void(const RowLabel&)>& visit,
                    bool with_uvw) const {
  for (std::size_t first = rows.first; first < rows.end(); first += rows_at_once) {
    const IndexRange some = {first, std::min(rows_at_once, rows.end() - first)};
    for (const RowLabel& label : labels_of(some, with_uvw)) visit(label);
  }
}

CachePlan Reader::plan(std::size_t memory, std::size_t preferred) {
  const ReaderMemory shares = {memory};
  preferred_samples_ = preferred / sample_cost;
  least_rows_ = least_rows(preferred);
  most_rows_.clear();
  std::size_t samples_of_each = 0;
  for (std::size_t setup = 0; setup < stretch_.size(); ++setup) {
    const std::size_t row_cost =
        header_.samples(setup) * (sample_cost + (model_ ? blocks_in_flight * sizeof(Sample) : 0)) +
        bytes_per_row;
    most_rows_.push_back(
        std::max<std::size_t>(rows_within(shares.ms_blocks(), row_cost, preferred), 1));
    // Whole blocks, so that a page does not end in a small one.
    if (preferred > preferred_memory)
      page_rows_ = std::max(page_rows_, round_up(rows_at_once, most_rows_.back()));
    samples_of_each += header_.samples(setup) * std::min(most_rows_.back(), least_rows_);
  }
  // Alternating setups pass over the same tiles once each.
  const bool alternating = header_.setup_changes >= stretch_.size();
  const CachePlan plan = {alternating ? std::max(preferred_samples_, samples_of_each) : 0,
                          shares.ms_column_cache()};
  data_.cache(plan.samples, plan.most_bytes);
  flags_.cache(plan.samples, plan.most_bytes);
  if (weight_spectra_) weight_spectra_->cache(plan.samples, plan.most_bytes);
  if (model_) model_->cache(plan.samples, plan.most_bytes);
  weights_.cache(alternating ? 4 * page_rows_ : 0, plan.most_bytes);
  return plan;
}

std::size_t Reader::usual_rows(std::size_t memory) const {
  const std::size_t row_cost = header_.all_samples / set_.rows() * sample_cost + bytes_per_row;
  const std::size_t rows =
      std::max(std::ranges::min(most_rows_), stretch_.size() * rows_worth_computing);
  return std::max<std::size_t>(std::min(rows, ReaderMemory{memory}.ms_blocks() / row_cost), 1);
}

void Reader::next_page() {
  const auto [first, count] = unpaged_.take(page_rows_);
  if (count == 0) return;
  const IndexRange rows = {first, count};
  page_.first_row = next_row_ = first;
  page_.labels = labels_of(rows, true);
  page_.flagged.resize(rows.count);
  row_flags_.read(rows, {}, as_bools(page_.flagged.data()));
}

void Reader::next_stretch() {
  if (next_row_ == page_.end()) next_page();
  std::size_t setups = 0;
  std::size_t samples = 0;
  for (std::size_t rows = 0; next_row_ < page_.end(); ++rows) {
    if (samples >= preferred_samples_ && rows >= setups * least_rows_) return;
    const std::size_t setup = *page_.labels[next_row_ - page_.first_row].setup;
    if (stretch_[setup].size() == most_rows_[setup]) return;
    setups += stretch_[setup].empty() ? 1 : 0;
    samples += header_.samples(setup);
    stretch_[setup].push_back(next_row_++);
  }
}

bool Reader::read(Block& block) {
  const auto earliest = [&]() -> std::size_t {
    const auto start = [](const auto& rows) { return rows.empty() ? SIZE_MAX : rows.front(); };
    return std::ranges::min_element(stretch_, {}, start) - stretch_.begin();
  };
  if (stretch_[earliest()].empty()) next_stretch();
  const std::size_t setup = earliest();
  if (stretch_[setup].empty()) return false;

  block.row_numbers = std::exchange(stretch_[setup], {});
  block.extent = {.setup = setup,
                  .first_row = block.row_numbers.front(),
                  .rows = block.row_numbers.size(),
                  .channels = header_.shape(setup)[1]};
  read_labels(block);
  read_weights(block);
  read_flags(block);
  read_samples(block);
  return true;
}

void Reader::read_labels(Block& block) const {
  block.clear_labels();
  for (const std::size_t row : block.row_numbers)
    block.add_label(page_.labels[row - page_.first_row]);
}

void Reader::read_weights(Block& block) const {
  const CellShape shape = header_.shape(block.extent.setup);
  const CellShape row_shape = {shape[0]};
  const std::size_t width = shape[0] * shape[1];
  block.weights.resize(block.extent.rows * width);
  std::vector<float> by_row;
  const auto spread = [&](std::size_t first, IndexRange rows, bool defined) {
    by_row.assign(rows.count * shape[0], 1);
    if (defined) weights_.read(rows, row_shape, by_row.data());
    for (std::size_t row = 0; row < rows.count; ++row) {
      float* const cell = &block.weights[(first + row) * width];
      std::copy_n(&by_row[row * shape[0]], shape[0], cell);
      for (std::size_t done = shape[0]; done < width; done *= 2) {
        std::copy_n(cell, std::min(done, width - done), cell + done);
      }
    }
  };
  in_runs(
      block.row_numbers,
      [&](std::size_t index) {
        return weight_spectra_ && weight_spectra_->has_shape(block.row_numbers[index], shape);
      },
      [&](std::size_t first, IndexRange rows, bool has_spectra) {
        if (has_spectra) return weight_spectra_->read(rows, shape, &block.weights[first * width]);
        in_runs(
            std::span(block.row_numbers).subspan(first, rows.count),
            [&](std::size_t index) { return weights_.has_shape(rows.first + index, row_shape); },
            [&](std::size_t index, IndexRange run, bool defined) {
              spread(first + index, run, defined);
            });
      });
}

void Reader::read_flags(Block& block) const {
  const std::size_t width = header_.samples(block.extent.setup);
  block.flags.resize(block.extent.rows * width);
  read_cells(flags_, block, header_.shape(block.extent.setup), as_bools(block.flags.data()),
             [](std::size_t, std::size_t) {});
  for (std::size_t index = 0; index < block.extent.rows; ++index) {
    if (page_.flagged[block.row_numbers[index] - page_.first_row] == 0) continue;
    std::fill_n(&block.flags[index * width], width, 1);
  }
}

void Reader::read_samples(Block& block) const {
  auto& samples = std::get<std::vector<Sample>>(block.data);
  samples.resize(block.flags.size());
  read_cells(
      data_, block, header_.shape(block.extent.setup), samples.data(),
      [&](std::size_t first, std::size_t count) { std::fill_n(&block.weights[first], count, 0); });
  if (!model_) return;
  block.model.resize(samples.size());
  read_cells(*model_, block, header_.shape(block.extent.setup), block.model.data(),
             [](std::size_t, std::size_t) {});
}

}  // namespace skymodel::io::ms
