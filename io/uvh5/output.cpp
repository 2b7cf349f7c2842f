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
               std::vector<BandPlace> places, std::string history)
    : name_(destination.path),
      pending_(destination, expected_bytes),
      places_(std::move(places)),
      history_(std::move(history)) {
  const hdf5::Lock lock;
  file_ = at_place(name_, [&] { return hdf5::create_file(pending_.path()); });
}

void Output::write(const Block& block) {
  const auto write_samples = [&]<typename Sample>(const std::vector<Sample>& samples) {
    const hdf5::Lock lock;
    visdata_->write(slab_of(block.extent, places_), hdf5::memory_type<Sample>(), samples.data());
  };
  at_place(name_, [&] { std::visit(write_samples, block.data); });
  pending_.start_flush();
}

void Output::finish(const std::vector<std::string>& history) {
  for (const std::string& line : history) {
    if (!history_.empty() && !history_.ends_with('\n')) history_ += '\n';
    history_ += line + '\n';
  }
  at_place(name_, [&] {
    const hdf5::Lock lock;
    hdf5::Dataset written = hdf5::put_strings(file_, history_path, {history_}, {});
    if (old_history_) hdf5::copy_attributes(old_history_->id(), written.id());
    written.close();
    visdata_->dataset().link(file_);
    visdata_->dataset().close();
    hdf5::check(H5Fflush(file_, H5F_SCOPE_LOCAL), "finish writing");
    file_.close();
  });
  pending_.commit();
}

}  // namespace skymodel::io::uvh5
