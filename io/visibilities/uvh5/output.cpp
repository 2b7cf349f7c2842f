#include "io/visibilities/uvh5/output.hpp"

#include "core/base/fail.hpp"
#include "io/hdf5/copy.hpp"

namespace skymodel::io::uvh5 {

Slab slab_of(const Extent& extent, const std::vector<SetupPlace>& places) {
  const SetupPlace& place = places[extent.setup];
  return {place.window, extent.first_row, extent.rows, place.first_channel + extent.first_channel,
          extent.channels};
}

hdf5::Handle shared_creation() {
  hdf5::Handle creation(H5Pcreate(H5P_DATASET_CREATE), "set up HDF5");
  H5Pset_layout(creation, H5D_CONTIGUOUS);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  return creation;
}

void write_slab(const Slab& slab, const hdf5::Shape& shape, std::span<const std::byte> values,
                std::size_t start, PendingPart& copy) {
  const auto* const bytes = reinterpret_cast<const char*>(values.data());
  const std::size_t cell = values.size() / (slab.rows * slab.channels);
  const std::size_t channels = shape[shape.size() - 2];
  const std::size_t row_cells = channels * (shape.size() == 4 ? shape[1] : 1);
  const std::size_t first =
      slab.first_row * row_cells + slab.window * channels + slab.first_channel;
  const std::size_t width = slab.channels * cell;
  if (slab.channels == row_cells) {
    copy.write(start + first * cell, {bytes, slab.rows * width});
    return copy.start_flush();
  }
  // These pages are not flushed, since the next strip will fill more of them.
  for (std::size_t row = 0; row < slab.rows; ++row) {
    copy.write(start + (first + row * row_cells) * cell, {bytes + row * width, width});
  }
}

Output::Output(const Destination& destination, std::uintmax_t expected_bytes,
               std::vector<SetupPlace> places, std::string old_history,
               const std::vector<std::string>& history)
    : name_(destination.path),
      pending_(destination, expected_bytes),
      places_(std::move(places)),
      history_(std::move(old_history)) {
  for (const std::string& line : history) {
    if (!history_.empty() && !history_.ends_with('\n')) history_ += '\n';
    history_ += line + '\n';
  }
  const hdf5::Lock lock;
  file_ = at_place(name_, [&] { return hdf5::create_file(pending_.path()); });
}

void Output::write(const Block& block) {
  const auto write_samples = [&]<typename Sample>(const std::vector<Sample>& samples) {
    const hdf5::Lock lock;
    const Slab slab = slab_of(block.extent, places_);
    sample_type_ = hdf5::memory_type<Sample>();
    visdata_->write(slab, sample_type_, samples.data());
    if (flags_) flags_->write(slab, flags_->dataset().type(), block.flags.data());
    if (weights_) weights_->write(slab, H5T_NATIVE_FLOAT, block.weights.data());

    last_cell_ = {slab.window, slab.first_row + slab.rows - 1, 1,
                  slab.first_channel + slab.channels - 1, 1};
    const auto* const end = reinterpret_cast<const char*>(samples.data() + samples.size());
    last_bytes_.assign(end - sizeof(Sample) * visdata_->dataset().shape().back(), end);
  };
  at_place(name_, [&] { std::visit(write_samples, block.data); });
  pending_.start_flush();
}

PendingOutput Output::pending() {
  const hdf5::Lock lock;
  const hdf5::Dataset& visdata = visdata_->dataset();
  const auto start_of = [&](const hdf5::Dataset& array) {
    const haddr_t offset = H5Dget_offset(array.id());
    if (offset == HADDR_UNDEF) at_place(name_, [] { hdf5::fail_to("make room for the data"); });
    pending_.extend_to(offset + H5Dget_storage_size(array.id()));
    return offset;
  };
  PendingOutput output = {pending_.path(), start_of(visdata), &pending_};
  if (flags_) output.flags = start_of(flags_->dataset()) - output.offset;
  if (weights_) output.weights = start_of(weights_->dataset()) - output.offset;
  shared_end_ = output.offset + H5Dget_storage_size(visdata.id());

  const hdf5::Shape& shape = visdata.shape();
  const std::size_t size = H5Tget_size(visdata.type());
  last_cell_ = {shape.size() == 4 ? shape[1] - 1 : 0, shape[0] - 1, 1, shape[shape.size() - 2] - 1,
                1};
  last_bytes_.resize(size * shape.back());
  sample_type_ = size == sizeof(std::complex<float>) ? hdf5::memory_type<std::complex<float>>()
                                                     : hdf5::memory_type<std::complex<double>>();
  return output;
}

void Output::finish() {
  at_place(name_, [&] {
    const hdf5::Lock lock;
    hdf5::Dataset written = hdf5::put_strings(file_, history_path, {history_}, {});
    if (old_history_) hdf5::copy_attributes(old_history_->id(), written.id());
    written.close();
    for (std::optional<Cube>* array : {&visdata_, &flags_, &weights_}) {
      if (*array) (*array)->dataset().close();
    }
    hdf5::check(H5Lmove(file_, visdata_draft.c_str(), file_, visdata_path.c_str(), H5P_DEFAULT,
                        H5P_DEFAULT),
                "finish writing");
    hdf5::check(H5Fflush(file_, H5F_SCOPE_LOCAL), "finish writing");
    file_.close();
    read_back();
  });
  pending_.commit();
}

/// The file may be about to replace the only copy of an observation, so HDF5's word that all went
/// well is not enough.
void Output::read_back() {
  if (shared_end_) pending_.read(*shared_end_ - last_bytes_.size(), last_bytes_);
  const hdf5::Handle file = hdf5::open_file(pending_.path(), hdf5::Locking::none);
  std::vector<char> bytes(last_bytes_.size());
  Cube({file, visdata_path}).read(last_cell_, sample_type_, bytes.data());
  if (bytes != last_bytes_) {
    fail(ErrorKind::system, "its last visibilities do not read back as they were written");
  }
}

}  // namespace skymodel::io::uvh5
