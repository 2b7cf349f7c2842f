#include "io/uvh5/output.hpp"

#include "core/fail.hpp"
#include "io/hdf5/copy.hpp"

namespace skymodel::io::uvh5 {

Slab slab_of(const Extent& extent, const std::vector<BandPlace>& places) {
  const BandPlace& place = places[extent.band];
  return {place.window, extent.first_row, extent.rows, place.first_channel + extent.first_channel,
          extent.channels};
}

Output::Output(const Destination& destination, std::uintmax_t expected_bytes,
               std::vector<BandPlace> places, std::string old_history,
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

    last_cell_ = {slab.window, slab.first_row + slab.rows - 1, 1,
                  slab.first_channel + slab.channels - 1, 1};
    const auto* const end = reinterpret_cast<const char*>(samples.data() + samples.size());
    last_bytes_.assign(end - sizeof(Sample) * visdata_->dataset().shape().back(), end);
  };
  at_place(name_, [&] { std::visit(write_samples, block.data); });
  pending_.start_flush();
}

void Output::finish() {
  at_place(name_, [&] {
    const hdf5::Lock lock;
    hdf5::Dataset written = hdf5::put_strings(file_, history_path, {history_}, {});
    if (old_history_) hdf5::copy_attributes(old_history_->id(), written.id());
    written.close();
    visdata_->dataset().close();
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
void Output::read_back() const {
  const hdf5::Handle file = hdf5::open_file(pending_.path(), hdf5::Locking::none);
  std::vector<char> bytes(last_bytes_.size());
  Cube({file, visdata_path}).read(last_cell_, sample_type_, bytes.data());
  if (bytes != last_bytes_) {
    fail(ErrorKind::system, "its last visibilities do not read back as they were written");
  }
}

}  // namespace skymodel::io::uvh5
