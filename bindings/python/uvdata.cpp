#include "bindings/python/uvdata.hpp"

#include "core/base/fail.hpp"
#include "io/visibilities/uvh5/output.hpp"
#include "io/visibilities/uvh5/rows.hpp"

namespace skymodel::python {
namespace {

/// Calls `copy(in the array, in the block, count)` for each row of a dense array.
template <typename Stored, typename Held, typename Copy>
void for_rows(const io::uvh5::Slab& slab, const View<Stored, 3>& array, Held* block, Copy copy) {
  const std::size_t width = slab.channels * array.shape[2];
  for (std::size_t row = 0; row < slab.rows; ++row) {
    copy(&array(slab.first_row + row, slab.first_channel, 0), block + row * width, width);
  }
}

template <typename Stored, typename Held>
void read_slab(const io::uvh5::Slab& slab, const View<Stored, 3>& array, std::vector<Held>& to) {
  to.resize(slab.rows * slab.channels * array.shape[2]);
  for_rows(slab, array, to.data(),
           [](Stored* stored, Held* held, std::size_t count) { std::copy_n(stored, count, held); });
}

template <typename Value>
void store_slab(const io::uvh5::Slab& slab, const View<Value, 3>& array,
                const std::vector<Value>& from) {
  for_rows(slab, array, from.data(), [](Value* stored, const Value* held, std::size_t count) {
    std::copy_n(held, count, stored);
  });
}

class UvdataSource : public io::BlockSource {
 public:
  UvdataSource(const Uvdata& uvdata, const io::FileOptions& options)
      : uvdata_(uvdata),
        memory_(options.memory),
        surveyed_(io::open_visibility_file(uvdata.header)),
        file_(io::hdf5::open_file(uvdata.header)),
        header_(io::uvh5::read_header(file_, options.x_feed)),
        rows_(file_, header_) {
    header_.description.path = "the UVData";
    header_.description.unwritten = false;
  }

  const io::Description& description() const override { return header_.description; }
  const std::vector<io::uvh5::SetupPlace>& places() const { return header_.places; }

  void survey(const std::function<void(const io::RowLabel&)>& visit) override {
    surveyed_->survey(visit);
  }

  void survey_part(IndexRange rows,
                   const std::function<void(const io::RowLabel&)>& visit) override {
    surveyed_->survey_part(rows, visit);
  }

  bool read(io::Block& block) override {
    if (next_.setup == description().setups.size()) return false;
    const io::SpectralSetup& setup = description().setups[next_.setup];
    next_.channels = setup.frequencies.size();
    const std::size_t row_bytes =
        next_.channels * setup.labels.size() * io::bytes_per_sample(sizeof(std::complex<double>));
    next_.rows = std::clamp<std::size_t>(io::rows_within(memory_, row_bytes + io::bytes_per_row), 1,
                                         description().rows - next_.first_row);
    block.extent = next_;
    {
      const io::hdf5::Lock lock;
      rows_.read_labels(block);
      rows_.read_geometry(block);
    }
    const io::uvh5::Slab slab = io::uvh5::slab_of(block.extent, places());
    std::visit(
        [&]<typename Sample>(const View<Sample, 3>& data) {
          read_slab(slab, data, block.data.emplace<std::vector<Sample>>());
        },
        uvdata_.data);
    read_slab(slab, uvdata_.flags, block.flags);
    read_slab(slab, uvdata_.weights, block.weights);

    next_.first_row += next_.rows;
    if (next_.first_row == description().rows) next_ = {.setup = next_.setup + 1};
    return true;
  }

 private:
  const Uvdata& uvdata_;
  std::size_t memory_;
  std::unique_ptr<io::VisibilityFile> surveyed_;
  io::hdf5::Handle file_;
  io::uvh5::Header header_;
  io::uvh5::RowReader rows_;
  io::Extent next_;
};

class UvdataSink : public io::BlockSink {
 public:
  UvdataSink(const Uvdata& uvdata, const UvdataSource& source, bool reweighted)
      : uvdata_(uvdata), source_(source), reweighted_(reweighted) {}

  void write(const io::Block& block) override {
    const io::uvh5::Slab slab = io::uvh5::slab_of(block.extent, source_.places());
    std::visit(
        [&]<typename Sample>(const View<Sample, 3>& data) {
          store_slab(slab, data, std::get<std::vector<Sample>>(block.data));
        },
        uvdata_.data);
    if (!reweighted_) return;
    store_slab(slab, uvdata_.flags, block.flags);
    store_slab(slab, uvdata_.weights, block.weights);
  }

  void finish() override {}

 private:
  const Uvdata& uvdata_;
  const UvdataSource& source_;
  bool reweighted_;
};

}  // namespace

io::Outcome apply_to(const Uvdata& uvdata, Operation operation, std::vector<io::ModelFile> models,
                     const io::FileOptions& options, io::BlockObserver* observer,
                     std::vector<std::string>& history) {
  if (options.write_flags)
    fail(ErrorKind::unsupported, "--write-flags is only for files; write the UVData to one first");
  const auto open = [&] {
    const io::hdf5::Lock lock;
    return std::make_unique<UvdataSource>(uvdata, options);
  };
  const auto source = open();
  const auto start = [&](io::OutputRequest job) {
    history = std::move(job.history);
    return std::make_unique<UvdataSink>(uvdata, *source, operation == Operation::divide);
  };
  // Only a model column is read in parts, and a UVData has none.
  const io::JobOutput output = {
      .start = start, .read_again = [&](const std::vector<IndexRange>&) { return open(); }};
  return io::run_job(operation, *source, std::move(models), options, output, io::one_rank(),
                     observer);
}

}  // namespace skymodel::python
