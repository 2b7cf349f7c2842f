#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/arithmetic.hpp"
#include "core/base/warning.hpp"
#include "core/telescope/astrometry.hpp"
#include "io/visibilities/row_queue.hpp"
#include "skymodel/files.hpp"

// Visibility files as the pipeline sees them, whatever their format.

namespace skymodel::io {

enum class Phasing { fixed, moving, drift_scan, unprojected, near_field };

struct Field {
  int id = 0;
  std::string name = {};
  Phasing phasing = Phasing::fixed;
  std::string frame = {};  ///< As the file names it.
  /// Empty unless the centre is fixed, in a frame that models can be given in.
  std::optional<Direction> centre = {};
  std::size_t rows = 0;
  std::size_t cells = 0;  ///< Rows times their channels.
  double azimuth = 0;     ///< Of a drift scan.
  double elevation = 0;
  /// Where the antennas point, if the file says so in a frame that models can be given in.
  /// Otherwise take the centre.
  std::optional<Direction> pointing = {};
  /// Why its rows do not follow the equation, with a remedy; empty if they do.
  std::string fault = {};
};

/// Channels that share their correlations: one or more spectral windows.
struct SpectralSetup {
  std::vector<double> frequencies = {};
  /// In skymodel's convention, which may swap the file's cross-hands or feeds.
  std::vector<Correlation> correlations = {};
  std::vector<Correlation> labels = {};  ///< As the file names them.
  std::vector<double> widths = {};  ///< Of each channel, positive; empty if the file gives none.
  std::vector<int> windows = {};    ///< The id of each channel's spectral window.
};

/// The telescope, as unprojected and drift-scan rows need it.
struct Site {
  GeodeticPosition position = {};
  double ut1_minus_utc = NAN;
  std::string fault = "the file does not give it";  ///< Empty if the place is known.
};

/// Which models get the antennas' feed angles. A Measurement Set's are never applied.
enum class FeedLayout {
  plain,   ///< None.
  turned,  ///< Polarised ones, since the feeds all turn together.
  unlike,  ///< All, since the angles change even the response to Stokes I.
};

/// Where the file keeps what only some jobs need, for messages.
struct PartNames {
  std::string time, interval, widths, windows;
};

/// A warning for models that have one of some Stokes parameters.
struct PolarisationDoubt {
  std::string parameters;  ///< Letters of "IQUV".
  Warning warning;
};

struct Description {
  std::filesystem::path path = {};
  std::string format = {};
  std::string telescope = {};
  std::string units = {};
  std::string sample_type = {};
  std::string history = {};
  std::string uvw_name = {};  ///< For messages.
  std::optional<PolConvention> convention = {};
  /// Why only an unpolarised model can be predicted for these feeds; empty if any can.
  std::string odd_feeds = {};
  std::vector<PolarisationDoubt> polarisation_doubts = {};
  Warnings warnings = {};  ///< Without the file's name.
  std::size_t rows = 0;
  std::size_t windows = 0;
  bool unwritten = false;          ///< The file declares visibilities, and stores none.
  std::vector<Field> fields = {};  ///< Those that have rows.
  /// Of a reference table: the names of the other fields, which share its history.
  std::vector<std::string> hidden_fields = {};
  std::vector<SpectralSetup> setups = {};
  std::vector<std::string> columns = {};  ///< Of a Measurement Set: those that hold visibilities.
  std::string column = {};                ///< The one that is read.
  PartNames names = {};
  Site site = {};
  /// Empty if the file has no table of them. Their feeds are those of SpectralSetup::correlations,
  /// so a swap of X and Y is not in their angles.
  std::vector<Antenna> antennas = {};
  FeedLayout feeds = FeedLayout::plain;
  /// If the file turns all feeds alike, those of the antennas that it does not list too.
  std::optional<Antenna::FeedAngles> shared_feed_angles = {};
};

/// Some rows, and some channels of one setup.
struct Extent {
  std::size_t setup = 0;
  std::size_t first_row = 0;
  std::size_t rows = 0;
  std::size_t first_channel = 0;
  std::size_t channels = 0;
};

using Samples = std::variant<std::vector<std::complex<float>>, std::vector<std::complex<double>>>;

/// What is known of a row without reading its samples.
struct RowLabel {
  std::size_t field = 0;
  std::optional<std::size_t> setup = {};  ///< Empty if the row has every setup.
  double time = 0;
  bool autocorrelation = false;
  std::array<double, 3> uvw = {};  ///< In metres.
  std::int32_t antenna1 = 0, antenna2 = 0;
  double interval = NAN;  ///< In seconds.
  /// As in Block.
  double sidereal_time = NAN, centre_ra = NAN, centre_dec = NAN;
};

/// Samples, flags and weights are [row][channel][correlation].
struct Block {
  /// Where the file has one of the block's rows.
  std::size_t row_number(std::size_t row) const {
    return row_numbers.empty() ? extent.first_row + row : row_numbers[row];
  }
  /// For readers that go a row at a time. The samples are left as they are.
  void clear_labels();
  void add_label(const RowLabel& label);
  RowLabel label(std::size_t row) const {
    const auto entry = [&](const std::vector<double>& list) {
      return list.empty() ? NAN : list[row];
    };
    return {field[row],
            extent.setup,
            time[row],
            autocorrelation[row] != 0,
            {uvw[3 * row], uvw[3 * row + 1], uvw[3 * row + 2]},
            antenna1[row],
            antenna2[row],
            interval[row],
            entry(sidereal_time),
            entry(centre_ra),
            entry(centre_dec)};
  }

  Extent extent;
  std::vector<std::size_t> row_numbers;  ///< Ascending. May be empty if the rows are adjacent.
  std::vector<double> uvw;               ///< [row][3], in metres.
  std::vector<std::size_t> field;        ///< Each row's index into Description::fields.
  /// Indices into Description::antennas; one past the last for an antenna that is not listed. They
  /// are in skymodel's convention, which swaps them wherever it swaps the file's cross-hands.
  std::vector<std::int32_t> antenna1, antenna2;
  std::vector<std::uint8_t> autocorrelation;
  Samples data;
  std::vector<std::complex<float>> model;  ///< From OpenOptions::model_column, if there is one.
  std::vector<std::uint8_t> flags;
  std::vector<float> weights;
  std::vector<double> time;      ///< Each row's midpoint, as a Modified Julian Date in UTC.
  std::vector<double> interval;  ///< Each row's integration time in seconds; NaN if unknown.
  /// As in the pipeline's Instant. Empty unless some field is unprojected or a drift scan.
  std::vector<double> sidereal_time, centre_ra, centre_dec;
  /// Set by the pipeline for the sink: whether each row was selected to get the model.
  std::vector<std::uint8_t> selected;
};

/// One block is read while a second is computed and a third is written.
inline constexpr std::size_t blocks_in_flight = 3;

/// The pipeline's memory for each sample of a block: the blocks in flight, and the model.
constexpr std::size_t bytes_per_sample(std::size_t stored_bytes) {
  return blocks_in_flight * (stored_bytes + 1 + sizeof(float)) + stored_bytes;
}

/// The same for each row, apart from its samples.
inline constexpr std::size_t bytes_per_row = 256;

/// More makes nothing faster, so it is used only where a file's layout or an image needs it.
inline constexpr std::size_t preferred_memory = std::size_t{64} << 20;

/// Blocks that take this much in all stay in the processor's last cache from reading to writing.
inline constexpr std::size_t cached_memory = std::size_t{16} << 20;

/// Fewer rows in a block would not pay for evaluating the spectra.
inline constexpr std::size_t rows_worth_computing = 256;

/// The rows that a block should have however wide they are. A job that prefers small blocks has
/// little to evaluate, and needs fewer.
constexpr std::size_t least_rows(std::size_t preferred) {
  return divide_up(rows_worth_computing * std::min(preferred, preferred_memory), preferred_memory);
}

/// The rows for a block, if each takes `row_bytes`. Zero if not even one fits.
constexpr std::size_t rows_within(std::size_t memory, std::size_t row_bytes,
                                  std::size_t preferred = preferred_memory) {
  return std::min(memory, std::max(preferred, least_rows(preferred) * row_bytes)) / row_bytes;
}

enum class StationKind;
struct StationTables;

class BlockSource {
 public:
  virtual ~BlockSource() = default;
  virtual const Description& description() const = 0;
  /// Visits every row in order, in bounded memory, without reading its samples.
  virtual void survey(const std::function<void(const RowLabel&)>& visit) = 0;
  /// The same for a visitor that ignores RowLabel::uvw, which may be slow to read.
  virtual void survey_without_uvw(const std::function<void(const RowLabel&)>& visit) {
    survey(visit);
  }
  /// Visits only some of the rows. Another thread may be reading meanwhile.
  virtual void survey_part(IndexRange rows, const std::function<void(const RowLabel&)>& visit) {
    std::size_t row = 0;
    survey([&](const RowLabel& label) {
      if (row >= rows.first && row < rows.end()) visit(label);
      row += 1;
    });
  }
  /// Description::antennas, even of a set that was not opened `with_antennas`.
  virtual std::vector<Antenna> read_antennas() const { return description().antennas; }
  /// Null if the format has no place for them. Throws if the file lacks some.
  virtual std::shared_ptr<const StationTables> read_stations(StationKind) const { return {}; }
  /// Asks for blocks with as many channels as the memory allows, for a method whose cost for a row
  /// hardly depends on their number. Call this before the output is started.
  virtual void keep_channels_together() {}
  /// In place of `preferred_memory`, for all the blocks in flight. Call this before the output is
  /// started.
  void prefer_blocks_of(std::size_t bytes) { block_memory_ = bytes; }
  /// Whether read() comes to a row, which it may not if several processes share the source.
  virtual bool reads(std::size_t /*row*/) const { return true; }
  /// Fills `block` with the next one. False at the end.
  virtual bool read(Block& block) = 0;

 protected:
  std::size_t block_memory() const { return block_memory_; }

 private:
  std::size_t block_memory_ = preferred_memory;
};

class OutputLock;
class PendingFile;
class PendingPart;

/// An unfinished output, as the other processes that share in it need to know it.
struct PendingOutput {
  std::filesystem::path path = {};
  std::size_t offset = 0;       ///< Of the first row, in bytes.
  PendingFile* file = nullptr;  ///< Null for a Measurement Set, and in the other processes.
  /// Where new flags and weights start, in bytes from `offset`. Empty if the input's are kept.
  std::optional<std::size_t> flags = {}, weights = {};
};

/// Takes every block of its source, in order. Nothing appears unless finish() succeeds.
class BlockSink {
 public:
  virtual ~BlockSink() = default;
  virtual void write(const Block& block) = 0;
  /// Called after the last block, and before the work is judged.
  virtual void flush() {}
  virtual void finish() = 0;
  /// Of a copy of a file that is shared.
  virtual PendingOutput pending() { return {}; }
};

struct Destination {
  std::filesystem::path path = {};
  bool overwrite = false;
  std::string column = {};  ///< Of a Measurement Set, which is then the `path`.
  bool model_only = false;  ///< The result does not depend on the input's visibilities.
  /// Of a Measurement Set, as in FileOptions.
  std::optional<double> fill = {};
  std::string command_line = {};
  /// Of a file. If it is null, the output takes one when it starts, and does not wait.
  std::shared_ptr<const OutputLock> lock = {};
  /// Of a file: the blocks' flags and weights replace the input's.
  bool reweighted = false;
  /// Of a file or a set: the blocks' flags do.
  bool reflagged = false;
};

/// How a file's rows are best shared among processes.
struct RowGranularity {
  std::size_t block_rows = 1;
  std::size_t chunk_rows = 1;  ///< To read one row is to read this many.
  bool one_writer = false;     ///< The sink must get every block, each with whole rows.
};

class VisibilityFile : public BlockSource {
 public:
  /// Throws what opening to write and start_copy() would refuse. It changes nothing on the disk,
  /// and needs no `to_write`.
  virtual void check_destination(const Destination& /*destination*/) const {}

  /// What other programs would make of a result for these fields, which may leave out some of the
  /// cross-correlations. The warnings do not name the file.
  virtual Warnings warnings_about(const Destination& /*destination*/,
                                  const std::vector<const Field*>& /*fields*/,
                                  bool /*leaves_rows_out*/) const {
    return {};
  }

  /// Cuts the file into blocks that fit `memory`, and starts a copy that will differ from it only
  /// in what the destination says and the lines of `history`. Call this before read().
  virtual std::unique_ptr<BlockSink> start_copy(const Destination& destination,
                                                const std::vector<std::string>& history,
                                                std::size_t memory) = 0;

  /// Cuts the file into blocks for a copy that several processes make. Each calls this, and then
  /// one calls start_copy().
  virtual RowGranularity share(std::size_t memory) = 0;
  /// Starts read() afresh, if it has ended, on these rows alone. No block has rows of two spans.
  void read_only(const std::vector<IndexRange>& spans) {
    own_rows_ = spans;
    queue(RowQueue(spans));
  }
  bool reads(std::size_t row) const override {
    if (!own_rows_) return true;
    const auto span = std::ranges::upper_bound(*own_rows_, row, {}, &IndexRange::end);
    return span != own_rows_->end() && span->first <= row;
  }
  /// Puts a block in its place in the shared copy, unless that has one writer.
  virtual void write_rows(const Block& /*block*/, const PendingOutput& /*pending*/,
                          PendingPart& /*copy*/) {}

 private:
  virtual void queue(RowQueue rows) = 0;

  std::optional<std::vector<IndexRange>> own_rows_;
};

/// Judges by content.
bool is_visibility_file(const std::filesystem::path& path);
bool is_measurement_set(const std::filesystem::path& path);

/// The first four are for a Measurement Set.
struct OpenOptions {
  std::string column = {};     ///< Empty: CORRECTED_DATA if there is one, else DATA.
  bool to_write = false;       ///< start_copy() needs this. It locks other programs out.
  bool locked_for_us = false;  ///< Another process of this job holds the lock.
  /// Reads Description::antennas and Field::pointing. casacore can crash on a damaged table, so
  /// only ask if they are needed. Blocks have the rows' own antenna numbers either way.
  bool with_antennas = false;
  /// As in FileOptions.
  double wait = 0;
  std::optional<XFeed> x_feed = {};
  std::string model_column = {};  ///< Of a Measurement Set, to read beside `column`.
};

std::unique_ptr<VisibilityFile> open_visibility_file(const std::filesystem::path& path,
                                                     const OpenOptions& options = {});

}  // namespace skymodel::io
