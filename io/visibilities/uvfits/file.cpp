#include <algorithm>
#include <cmath>

#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/formats.hpp"
#include "io/visibilities/uvfits/output.hpp"
#include "io/visibilities/uvfits/tables.hpp"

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
  explicit File(const std::filesystem::path& path) : reader_(path) {
    FitsFile fits(path);
    header_ = read_header(fits);
    header_.description.path = path;
    count_rows();
    unread_ = RowQueue(description().rows);
  }

  const Description& description() const override { return header_.description; }

  void survey(const std::function<void(const RowLabel&)>& visit) override {
    at_place(description().path.string(), [&] { visit_rows(visit); });
  }

  std::unique_ptr<BlockSink> start_copy(const Destination& destination,
                                        const std::vector<std::string>& history,
                                        std::size_t memory) override {
    size_blocks(memory);
    return std::make_unique<Output>(header_, destination, history);
  }

  RowGranularity share(std::size_t memory) override {
    size_blocks(memory);
    encoder_.emplace(header_);
    return {block_rows_};
  }

  void queue(RowQueue rows) override { unread_ = std::move(rows); }

  void write_rows(const Block& block, PendingPart& copy) override {
    const auto [offset, bytes] = encoder_->encode(block);
    copy.write(offset, bytes);
    copy.start_flush();
  }

  bool read(Block& block) override {
    const IndexRange rows = unread_.take(block_rows_);
    if (rows.count == 0) return false;
    block.extent = {.first_row = rows.first, .rows = rows.count, .channels = channels()};
    in_double() ? decode<double>(block) : decode<float>(block);
    return true;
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
  RowLabel label_of(const Group<Real>& group, std::size_t row) const {
    const Layout& layout = header_.layout;
    const auto [first, second, subarray] = antennas_of(layout, group);
    const double date = layout.date ? layout.date.of(group) : NAN;
    return {.field = field_of(group, row),
            .time = date - modified_julian_epoch - layout.seconds_ahead_of_utc / seconds_in_a_day,
            .autocorrelation = first == second,
            .uvw = {layout.u.of(group) * speed_of_light, layout.v.of(group) * speed_of_light,
                    layout.w.of(group) * speed_of_light},
            .antenna1 = header_.antenna_index.of(antenna_key(subarray, first)),
            .antenna2 = header_.antenna_index.of(antenna_key(subarray, second)),
            .interval = layout.interval ? layout.interval.of(group) : NAN};
  }

  void visit_rows(const std::function<void(const RowLabel&)>& visit) {
    const Layout& layout = header_.layout;
    // Short rows are read many at a time, and of long ones only the parameters.
    constexpr std::size_t short_row_bytes = 4096;
    const std::size_t step = layout.row_bytes() <= short_row_bytes ? 256 : 1;
    const std::size_t parameter_bytes = layout.channel_offsets.front() * layout.number_bytes;
    for (std::size_t first = 0; first < description().rows; first += step) {
      const std::size_t rows = std::min(step, description().rows - first);
      std::vector<char>& bytes = reader_.read(layout.data_start + first * layout.row_bytes(),
                                              (rows - 1) * layout.row_bytes() + parameter_bytes);
      for (std::size_t row = 0; row < rows; ++row) {
        char* const start = &bytes[row * layout.row_bytes()];
        visit(in_double() ? label_of(Group<double>(start), first + row)
                          : label_of(Group<float>(start), first + row));
      }
    }
  }

  void count_rows() {
    auto& fields = header_.description.fields;
    if (fields.size() == 1) {
      fields.front().rows = description().rows;
    } else {
      visit_rows([&](const RowLabel& row) { fields[row.field].rows += 1; });
    }
    std::erase_if(fields, [](const Field& field) { return field.rows == 0; });
    for (Field& field : fields) field.cells = field.rows * channels();
  }

  template <typename Real>
  void decode(Block& block) {
    const Layout& layout = header_.layout;
    const Extent& extent = block.extent;
    std::vector<char>& bytes =
        reader_.read(layout.data_start + extent.first_row * layout.row_bytes(),
                     extent.rows * layout.row_bytes());
    using Samples = std::vector<std::complex<Real>>;
    if (!std::holds_alternative<Samples>(block.data)) block.data = Samples();
    auto& samples = std::get<Samples>(block.data);
    const std::size_t count = extent.rows * channels() * correlations();
    samples.resize(count);
    block.flags.resize(count);
    block.weights.resize(count);
    block.clear_labels();

    const std::size_t stride = layout.correlation_stride;
    const std::size_t cell_numbers = correlations() * stride;
    for (std::size_t row = 0, index = 0; row < extent.rows; ++row) {
      const Group<Real> group(&bytes[row * layout.row_bytes()]);
      block.add_label(label_of(group, extent.first_row + row));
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
  std::size_t block_rows_ = 0;
  RowQueue unread_;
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

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path) {
  return at_place(path.string(), [&] { return std::make_unique<File>(path); });
}

}  // namespace skymodel::io::uvfits
