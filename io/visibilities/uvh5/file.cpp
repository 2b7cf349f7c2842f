#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/fail.hpp"
#include "io/hdf5/copy.hpp"
#include "io/output/waiting.hpp"
#include "io/visibilities/formats.hpp"
#include "io/visibilities/station_tables.hpp"
#include "io/visibilities/uvh5/output.hpp"
#include "io/visibilities/uvh5/rows.hpp"
#include "io/visibilities/uvh5/strips.hpp"

namespace skymodel::io::uvh5 {
namespace {

using hdf5::Dataset;

Storage storage_of(const Dataset& dataset, std::size_t element_bytes) {
  const hdf5::Shape& chunk = dataset.chunk();
  if (chunk.empty()) return {};
  std::size_t bytes = element_bytes;
  for (const hsize_t extent : chunk) bytes *= extent;
  // Without a filter, HDF5 reads and writes parts of a large chunk straight from the file.
  constexpr std::size_t large = std::size_t{4} << 20;
  if (!dataset.filtered() && bytes > large) return {};
  return {chunk[0], chunk[chunk.size() - 2], divide_up(dataset.shape().back(), chunk.back()),
          bytes};
}

class File : public VisibilityFile {
 public:
  File(const std::filesystem::path& path, std::optional<XFeed> x_feed)
      : file_(hdf5::open_file(path)), header_(read_header(file_, x_feed)) {
    header_.description.path = path;
    unread_ = RowQueue(description().rows);
  }

  const Description& description() const override { return header_.description; }

  std::shared_ptr<const StationTables> read_stations(StationKind kind) const override {
    const hdf5::Lock lock;
    return from_delays_keyword(kind, hdf5::optional_text(file_, "Header/extra_keywords/DELAYS"));
  }

  void survey(const std::function<void(const RowLabel&)>& visit) override {
    survey_part({0, description().rows}, visit);
  }

  void survey_part(IndexRange rows, const std::function<void(const RowLabel&)>& visit) override {
    const hdf5::Lock lock;
    const std::string name = description().path.string();
    RowReader reader = at_place(name, [&] { return RowReader(file_, header_); });
    constexpr std::size_t step = 1 << 16;
    Block block;
    for (std::size_t first = rows.first; first < rows.end(); first += step) {
      block.extent = {.first_row = first, .rows = std::min(step, rows.end() - first)};
      at_place(name, [&] {
        reader.read_labels(block);
        reader.read_geometry(block);
      });
      for (std::size_t row = 0; row < block.extent.rows; ++row) {
        RowLabel label = block.label(row);
        label.setup.reset();
        visit(label);
      }
    }
  }

  void check_destination(const Destination& destination) const override {
    const hdf5::Lock lock;
    require_unlinked(destination.path);
    PendingFile::check(destination, expected_bytes({file_, visdata_path}));
  }

  std::unique_ptr<BlockSink> start_copy(const Destination& destination,
                                        const std::vector<std::string>& history,
                                        std::size_t memory) override {
    const hdf5::Lock lock;
    const std::string name = description().path.string();
    if (!shared_) at_place(name, [&] { open_for_blocks(memory); });
    const Dataset& visdata = arrays_->visdata.dataset();
    require_unlinked(destination.path);

    auto output = std::make_unique<Output>(destination, expected_bytes(visdata), header_.places,
                                           description().history, history);
    at_place(fmt::format("copying {} to {}", name, destination.path.string()), [&] {
      std::set<std::string> replaced = {visdata_path, history_path};
      if (destination.reweighted || destination.reflagged) replaced.insert(flags_path);
      if (destination.reweighted) replaced.insert(weights_path);
      hdf5::copy_file(file_, output->file(), replaced);
      const auto like = [&](const Dataset& old, const std::string& path, hid_t type,
                            std::size_t cached_chunks) {
        Dataset copy(output->file(), path, type, old.shape(),
                     shared_ ? shared_creation() : hdf5::creation_like(old.id()), cached_chunks);
        hdf5::copy_attributes(old.id(), copy.id());
        return copy;
      };
      const std::vector<std::size_t>& cached = strips_.cached_chunks;
      output->set_visdata(like(visdata, Output::visdata_draft,
                               header_.integer || shared_ ? sample_type() : visdata.type(),
                               cached.back()));
      if (replaced.contains(flags_path))
        output->set_flags(like(arrays_->flags.dataset(), flags_path, flag_type(), cached[1]));
      if (replaced.contains(weights_path)) {
        output->set_weights(
            like(arrays_->weights.dataset(), weights_path, H5T_NATIVE_FLOAT, cached[2]));
      }
      if (hdf5::exists(file_, history_path)) output->keep_attributes_of({file_, history_path});
    });
    return output;
  }

  void keep_channels_together() override { keep_wide_ = true; }

  RowGranularity share(std::size_t memory) override {
    const hdf5::Lock lock;
    shared_ = true;
    keep_wide_ = true;  // A strip of the copy costs a system call for each row.
    at_place(description().path.string(), [&] { open_for_blocks(memory); });
    const Dataset& visdata = arrays_->visdata.dataset();
    return {strips_.rows, visdata.chunk().empty() ? 1 : visdata.chunk().front()};
  }

  void queue(RowQueue rows) override { unread_ = std::move(rows); }

  void write_rows(const Block& block, const PendingOutput& pending, PendingPart& copy) override {
    const auto write = [&](const auto& values, std::size_t start) {
      write_slab(slab_of(block.extent, header_.places), arrays_->visdata.dataset().shape(),
                 std::as_bytes(std::span(values)), start, copy);
    };
    std::visit([&](const auto& samples) { write(samples, 0); }, block.data);
    if (pending.flags) write(block.flags, *pending.flags);
    if (pending.weights) write(block.weights, *pending.weights);
  }

  bool read(Block& block) override {
    if (span_.count == 0 || next_.setup == description().setups.size()) {
      span_ = unread_.take();
      if (span_.count == 0) return false;
      next_ = {.first_row = span_.first};
    }
    const std::size_t channels = description().setups[next_.setup].frequencies.size();
    // Strips begin at multiples of their width in the file, so that they share no chunk.
    const std::size_t in_file = header_.places[next_.setup].first_channel + next_.first_channel;
    next_.channels =
        std::min(strips_.channels - in_file % strips_.channels, channels - next_.first_channel);
    next_.rows = std::min(strips_.rows, span_.end() - next_.first_row);
    block.extent = next_;
    {
      const hdf5::Lock lock;
      at_place(description().path.string(), [&] {
        arrays_->rows.read_labels(block);
        arrays_->rows.read_geometry(block);
        read_samples(block);
      });
    }

    next_.first_row += next_.rows;
    if (next_.first_row < span_.end()) return true;
    next_.first_row = span_.first;
    next_.first_channel += next_.channels;
    if (next_.first_channel == channels) next_ = {next_.setup + 1, span_.first};
    return true;
  }

 private:
  struct Arrays {
    Cube visdata, flags, weights;
    RowReader rows;
  };

  hid_t sample_type() const {
    return header_.in_double ? hdf5::memory_type<std::complex<double>>()
                             : hdf5::memory_type<std::complex<float>>();
  }

  /// An enumeration of one byte needs no conversion, and HDF5's is slow.
  hid_t flag_type() {
    const hid_t stored = arrays_->flags.dataset().type();
    return H5Tget_size(stored) == 1 ? stored : H5T_NATIVE_UINT8;
  }

  void require_unlinked(const std::filesystem::path& output) const {
    const std::filesystem::path& input = description().path;
    for (const std::string& path :
         {visdata_path, flags_path, weights_path, description().uvw_name}) {
      std::error_code missing;
      if (equivalent(hdf5::file_of(Dataset(file_, path).id()), output, missing) &&
          !equivalent(input, output, missing)) {
        fail(ErrorKind::input, "{}: the output would overwrite data that the input {} links to",
             output.string(), input.string());
      }
    }
  }

  void open_for_blocks(std::size_t memory) {
    const std::size_t sample_bytes = H5Tget_size(sample_type());
    std::vector<Storage> storage;
    for (const std::string& path : {visdata_path, flags_path, weights_path}) {
      const Dataset dataset(file_, path);
      storage.push_back(storage_of(dataset, H5Tget_size(dataset.type())));
    }
    // The output's.
    storage.push_back(shared_ ? Storage{} : storage_of({file_, visdata_path}, sample_bytes));
    const hdf5::Shape shape = Dataset(file_, visdata_path).shape();
    strips_ = plan_strips(storage, shape.front(), shape[shape.size() - 2],
                          shape.back() * bytes_per_sample(sample_bytes), memory, keep_wide_,
                          block_memory());

    arrays_.emplace(Arrays{Cube({file_, visdata_path, strips_.cached_chunks[0]}),
                           Cube({file_, flags_path, strips_.cached_chunks[1]}),
                           Cube({file_, weights_path, strips_.cached_chunks[2]}),
                           RowReader(file_, header_)});
  }

  /// Of the visibilities alone, and at the best compression, so that it is never too much.
  std::uintmax_t expected_bytes(const Dataset& visdata) const {
    double bytes = hdf5::bytes_in(visdata.shape(), H5Tget_size(sample_type()));
    if (visdata.filtered() && !shared_) bytes /= 1000;
    return static_cast<std::uintmax_t>(std::min(bytes, 1e19));
  }

  void read_samples(Block& block) {
    const Slab slab = slab_of(block.extent, header_.places);
    const std::size_t correlations = description().setups[block.extent.setup].correlations.size();
    const std::size_t count = slab.rows * slab.channels * correlations;
    if (header_.in_double && block.data.index() == 0) block.data.emplace<1>();
    std::visit(
        [&](auto& samples) {
          samples.resize(count);
          arrays_->visdata.read(slab, sample_type(), samples.data());
        },
        block.data);

    block.flags.resize(count);
    arrays_->flags.read(slab, flag_type(), block.flags.data());
    block.weights.resize(count);
    arrays_->weights.read(slab, H5T_NATIVE_FLOAT, block.weights.data());
  }

  hdf5::Handle file_;
  Header header_;
  bool keep_wide_ = false;
  bool shared_ = false;
  Strips strips_;
  std::optional<Arrays> arrays_;
  RowQueue unread_;
  IndexRange span_;  ///< The rows whose strips are being read.
  Extent next_;
};

}  // namespace

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path,
                                     const OpenOptions& options) {
  return retry_while_locked(options.wait, [&] {
    const hdf5::Lock lock;
    return at_place(path.string(), [&] { return std::make_unique<File>(path, options.x_feed); });
  });
}

}  // namespace skymodel::io::uvh5
