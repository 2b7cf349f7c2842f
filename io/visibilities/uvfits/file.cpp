#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

#include "core/base/limits.hpp"
#include "core/base/units.hpp"
#include "core/sky/validate.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/formats.hpp"
#include "io/visibilities/station_tables.hpp"
#include "io/visibilities/uvfits/output.hpp"

namespace skymodel::io::uvfits {
namespace {

/// As the file numbers them.
struct AntennaPair {
  double first, second, subarray;
};

template <typename Real>
AntennaPair antennas_of(const Layout& layout, const Group<Real>& group) {
  // 256 a + b, or for large arrays 2048 a + b + 65536, plus 0.01 for each subarray after the first.
  const double stored = layout.baseline.of(group);
  const double code = std::floor(stored);
  const double subarray =
      layout.subarray ? layout.subarray.of(group) : 1 + std::round(100 * (stored - code));
  if (layout.first_antenna && layout.second_antenna) {
    return {layout.first_antenna.of(group), layout.second_antenna.of(group), subarray};
  }
  const double base = code > 65536 ? 2048 : 256;
  const double pair = code > 65536 ? code - 65536 : code;
  return {std::floor(pair / base), std::fmod(pair, base), subarray};
}

class File : public VisibilityFile {
 public:
  File(const std::filesystem::path& path, std::optional<XFeed> x_feed) : reader_(path) {
    // The header must be that of the file whose rows are read.
    for (;; reader_ = ByteReader(path)) {
      FitsFile fits(path);
      header_ = read_header(fits, x_feed);
      if (!reader_.is_replaced()) break;
    }
    header_.description.path = path;
    count_rows();
    unread_ = RowQueue(description().rows);
  }

  const Description& description() const override { return header_.description; }

  std::shared_ptr<const StationTables> read_stations(StationKind kind) const override {
    return from_delays_keyword(kind, FitsFile(description().path).text("DELAYS").value_or(""));
  }

  void survey(const std::function<void(const RowLabel&)>& visit) override {
    survey_part({0, description().rows}, visit);
  }

  void survey_part(IndexRange rows, const std::function<void(const RowLabel&)>& visit) override {
    at_place(description().path.string(), [&] {
      visit_groups(rows, [&](const auto& group, std::size_t row) { visit(label_of(group, row)); });
    });
  }

  void check_destination(const Destination& destination) const override {
    require_weights_for(destination);
    PendingFile::check(destination, reader_.size());
  }

  std::unique_ptr<BlockSink> start_copy(const Destination& destination,
                                        const std::vector<std::string>& history,
                                        std::size_t memory) override {
    require_weights_for(destination);
    size_blocks(memory);
    return std::make_unique<Output>(header_, reader_, destination, history);
  }

  RowGranularity share(std::size_t memory) override {
    size_blocks(memory);
    encoder_.emplace(header_, reader_);
    return {block_rows_};
  }

  void queue(RowQueue rows) override { unread_ = std::move(rows); }

  void write_rows(const Block& block, const PendingOutput& pending, PendingPart& copy) override {
    encoder_->encode(block, pending, [&](std::size_t offset, std::span<const char> bytes) {
      copy.write(offset, bytes);
    });
    copy.start_flush();
  }

  bool read(Block& block) override {
    return in_double() ? read_as<double>(block) : read_as<float>(block);
  }

 private:
  bool in_double() const { return header_.layout.number_bytes == sizeof(double); }
  std::size_t channels() const { return header_.layout.channel_offsets.size(); }
  std::size_t correlations() const { return description().setups.front().labels.size(); }

  void size_blocks(std::size_t memory) {
    const std::size_t samples = channels() * correlations();
    // The reader and the writer each hold a block as it is stored.
    const std::size_t row_cost = samples * bytes_per_sample(2 * header_.layout.number_bytes) +
                                 bytes_per_row + 2 * header_.layout.row_bytes();
    block_rows_ = std::max<std::size_t>(rows_within(memory, row_cost, block_memory()), 1);
  }

  template <typename Real>
  std::size_t field_of(const Group<Real>& group, std::size_t row) const {
    const auto& fields = description().fields;
    if (fields.size() == 1) return 0;
    const double id = header_.layout.source.of(group);
    const auto found =
        std::ranges::lower_bound(fields, id, {}, [](const Field& it) -> double { return it.id; });
    if (found == fields.end() || found->id != id) {
      fail(ErrorKind::input, "row {} has the SOURCE {}, which is not in AIPS SU", row, id);
    }
    return found - fields.begin();
  }

  template <typename Real>
  Tuning tuning_of(const Group<Real>& group, std::size_t field) const {
    const Layout& layout = header_.layout;
    const double subarray = antennas_of(layout, group).subarray;
    return {layout.frequency_id ? std::max(std::llround(layout.frequency_id.of(group)), 1LL) : 1,
            description().fields[field].id, header_.offset_of(header_.subarray(subarray))};
  }

  template <typename Real>
  std::array<double, 3> uvw_of(const Group<Real>& group) const {
    const Layout& layout = header_.layout;
    std::complex uv(layout.u.of(group) * speed_of_light, layout.v.of(group) * speed_of_light);
    if (layout.rotation != 0) uv *= std::polar(1.0, layout.rotation);
    return {uv.real(), uv.imag(), layout.w.of(group) * speed_of_light};
  }

  template <typename Real>
  RowLabel label_of(const Group<Real>& group, std::size_t row) const {
    const Layout& layout = header_.layout;
    const auto [first, second, subarray] = antennas_of(layout, group);
    const double date = layout.date ? layout.date.of(group) : NAN;
    const double ahead = header_.subarray(subarray).seconds_ahead_of_utc;
    const std::size_t field = field_of(group, row);
    return {.field = field,
            .setup = description().setups.size() == 1
                         ? std::nullopt
                         : std::optional(setup_of_.at(tuning_of(group, field))),
            .time = date - modified_julian_epoch - ahead / seconds_in_a_day,
            .autocorrelation = first == second,
            .uvw = uvw_of(group),
            .antenna1 = header_.antenna_index.of(antenna_key(subarray, first)),
            .antenna2 = header_.antenna_index.of(antenna_key(subarray, second)),
            .interval = layout.interval ? layout.interval.of(group) : NAN};
  }

  void require_weights_for(const Destination& destination) const {
    if (header_.layout.has_weights || !(destination.reflagged || destination.reweighted)) return;
    fail(ErrorKind::unsupported, "{}: it has no weights, so a copy of it cannot hold flags",
         description().path.string());
  }

  /// Calls `visit` with the parameters and the number of each of some rows.
  template <typename Visit>
  void visit_groups(IndexRange range, Visit visit) const {
    const Layout& layout = header_.layout;
    ByteReader reader = reader_.another();
    // Short rows are read many at a time, and of long ones only the parameters.
    constexpr std::size_t short_row_bytes = 4096;
    const std::size_t step = layout.row_bytes() <= short_row_bytes ? 256 : 1;
    const std::size_t parameter_bytes = layout.channel_offsets.front() * layout.number_bytes;
    for (std::size_t first = range.first; first < range.end(); first += step) {
      const std::size_t rows = std::min(step, range.end() - first);
      std::vector<char>& bytes = reader.read(layout.data_start + first * layout.row_bytes(),
                                             (rows - 1) * layout.row_bytes() + parameter_bytes);
      for (std::size_t row = 0; row < rows; ++row) {
        char* const start = &bytes[row * layout.row_bytes()];
        in_double() ? visit(Group<double>(start), first + row)
                    : visit(Group<float>(start), first + row);
      }
    }
  }

  /// Finds the fields and the setups that have rows.
  void count_rows() {
    auto& fields = header_.description.fields;
    const auto is_offset = [&](const Subarray& it) { return header_.offset_of(it) != 0; };
    const bool vary =
        header_.frequencies.vary() || std::ranges::any_of(header_.subarrays, is_offset);
    if (!vary) setup_of_[{}] = 0;
    if (fields.size() == 1 && !vary) {
      fields.front().rows = description().rows;
    } else {
      visit_groups({0, description().rows}, [&](const auto& group, std::size_t row) {
        const std::size_t field = field_of(group, row);
        fields[field].rows += 1;
        if (vary) setup_of_[tuning_of(group, field)] = 0;
        if (setup_of_.size() <= limits::fields) return;
        fail(ErrorKind::input,
             "its rows have more than {} kinds of FREQSEL, source and subarray, the limit",
             limits::fields);
      });
    }
    std::erase_if(fields, [](const Field& field) { return field.rows == 0; });
    for (Field& field : fields) field.cells = field.rows * channels();
    describe_setups();
  }

  /// Tunings with the same frequencies share a setup.
  void describe_setups() {
    std::vector<SpectralSetup>& setups = header_.description.setups;
    const SpectralSetup without_channels = std::exchange(setups, {}).front();
    std::map<Frequencies::Windows, std::size_t> known;
    for (auto& [tuning, index] : setup_of_) {
      const auto [entry, is_new] =
          known.emplace(header_.frequencies.windows_for(tuning), setups.size());
      index = entry->second;
      if (!is_new) continue;
      if (known.size() > limits::channels / channels()) {
        fail(ErrorKind::input, "it has more than {} channels in all, the limit", limits::channels);
      }
      SpectralSetup& setup = setups.emplace_back(without_channels);
      header_.frequencies.describe(entry->first, setup);
      validate(Observation{{}, setup.frequencies, setup.labels});
    }
  }

  /// Reads a stretch of rows at a time, and makes a block of each setup in it.
  template <typename Real>
  bool read_as(Block& block) {
    if (stretch_.empty()) read_stretch<Real>();
    if (stretch_.empty()) return false;
    auto entry = stretch_.extract(stretch_.begin());
    block.row_numbers = std::move(entry.mapped());
    block.extent = {.setup = entry.key(),
                    .first_row = block.row_numbers.front(),
                    .rows = block.row_numbers.size(),
                    .channels = channels()};
    decode<Real>(block);
    return true;
  }

  template <typename Real>
  Group<Real> group_at(std::size_t row) const {
    return Group<Real>(stretch_bytes_ + (row - stretch_start_) * header_.layout.row_bytes());
  }

  template <typename Real>
  void read_stretch() {
    const Layout& layout = header_.layout;
    const IndexRange rows = unread_.take(block_rows_);
    stretch_start_ = rows.first;
    stretch_bytes_ = reader_
                         .read(layout.data_start + rows.first * layout.row_bytes(),
                               rows.count * layout.row_bytes())
                         .data();
    const bool one_setup = description().setups.size() == 1;
    for (std::size_t row = rows.first; row < rows.end(); ++row) {
      stretch_[one_setup ? 0 : label_of(group_at<Real>(row), row).setup.value_or(0)].push_back(row);
    }
  }

  template <typename Real>
  void decode(Block& block) const {
    const Layout& layout = header_.layout;
    using Samples = std::vector<std::complex<Real>>;
    if (!std::holds_alternative<Samples>(block.data)) block.data = Samples();
    auto& samples = std::get<Samples>(block.data);
    const std::size_t count = block.extent.rows * channels() * correlations();
    samples.resize(count);
    block.flags.resize(count);
    block.weights.resize(count);
    block.clear_labels();

    const std::size_t stride = layout.correlation_stride;
    const std::size_t cell_numbers = correlations() * stride;
    std::size_t index = 0;
    for (const std::size_t row : block.row_numbers) {
      const Group<Real> group = group_at<Real>(row);
      block.add_label(label_of(group, row));
      for (const std::size_t channel : layout.channel_offsets) {
        for (std::size_t at = channel; at < channel + cell_numbers; at += stride, ++index) {
          const Real weight = layout.has_weights ? group[at + 2] : 1;
          samples[index] = {group[at], group[at + 1]};
          block.weights[index] = static_cast<float>(weight);
          block.flags[index] = weight > 0 ? 0 : 1;
        }
      }
    }
  }

  ByteReader reader_;
  Header header_;
  std::map<Tuning, std::size_t> setup_of_;
  std::size_t block_rows_ = 0;
  RowQueue unread_;
  /// The rows that `reader_` holds and that are in no block yet, by setup.
  std::map<std::size_t, std::vector<std::size_t>> stretch_;
  std::size_t stretch_start_ = 0;
  char* stretch_bytes_ = nullptr;
  std::optional<RowEncoder> encoder_;  ///< For a shared copy.
};

}  // namespace

bool is_uvfits(const std::filesystem::path& path) {
  // An empty first axis is what marks random groups, and NAXIS1 is always the fourth card.
  std::string start(4 * card_bytes, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  std::string fourth = start.substr(3 * card_bytes);
  std::erase(fourth, ' ');
  return start.starts_with(FitsFile::magic) && fourth.substr(0, fourth.find('/')) == "NAXIS1=0";
}

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path,
                                     const OpenOptions& options) {
  return at_place(path.string(), [&] { return std::make_unique<File>(path, options.x_feed); });
}

}  // namespace skymodel::io::uvfits
