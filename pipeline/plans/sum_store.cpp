#include "pipeline/plans/sum_store.hpp"

#include <algorithm>

#include "cpu/grid/uvw_grid.hpp"

namespace skymodel::io {
namespace {

/// Each plane's channels are adjacent, as the correlation stage takes them.
template <typename Sample>
View<Sample, 3> planes_in(void* memory, const std::array<std::size_t, 3>& shape) {
  const auto plane = static_cast<std::ptrdiff_t>(shape[1] * sizeof(Sample));
  return {static_cast<Sample*>(memory),
          shape,
          {plane * static_cast<std::ptrdiff_t>(shape[2]), sizeof(Sample), plane}};
}

}  // namespace

SumStore::SumStore(std::size_t planes, bool in_double, std::size_t memory,
                   std::size_t scratch_bytes)
    : planes_(planes),
      in_double_(in_double),
      cell_bytes_(planes * (in_double ? 16 : 8)),
      memory_(memory) {
  try {
    if (scratch_bytes > 0) file_.emplace(scratch_bytes);
  } catch (const Error&) {
    file_.reset();  // A quota, perhaps. The memory alone is slower, and gives the same model.
  }
}

std::size_t SumStore::capacity(std::size_t channel_count) const {
  const std::size_t bytes = channel_count * cell_bytes_;
  return file_ ? std::min(file_->size() / bytes, memory_ / bytes_per_key)
               : memory_ / (bytes + bytes_per_key);
}

void SumStore::clear() {
  index_.clear();
  filled_.clear();
}

SumStore::Entry* SumStore::add(const SumKey& key) {
  const auto [entry, is_new] = index_.try_emplace(key);
  return is_new ? &*entry : nullptr;
}

std::optional<std::size_t> SumStore::find(const SumKey& key) {
  // The stream pushes the index out of the processor's caches between one block and the next.
  if (next_ >= filled_.size() || filled_[next_]->first != key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return {};
    next_ = found->second;
  }
  return next_++;
}

void SumStore::reserve(std::size_t places, bool may_map) {
  reserved_ = places;
  if (may_map && places * bytes_per_place() > memory_) {
    buffer_bytes_ = places * bytes_per_place();
    buffer_ = ScratchFile(buffer_bytes_).map();
  }
  if (!file_) memory_for(places);
}

void SumStore::fill(std::span<Entry* const> entries,
                    const std::function<void(const Values&)>& predict) {
  const std::size_t places = entries.size();
  const std::size_t offset = filled_.size() * bytes_per_place();
  char* const start = file_ ? memory_for(places) : memory_for(reserved_) + offset;
  predict(view_of(start, places));
  if (file_) file_->write(offset, {start, places * bytes_per_place()});
  for (Entry* entry : entries) {
    entry->second = filled_.size();
    filled_.push_back(entry);
  }
}

SumStore::Values SumStore::fetch(std::span<std::size_t> places) {
  if (!file_) return view_of(memory_for(reserved_), filled_.size());
  char* const start = memory_for(places.size());
  const std::size_t bytes = bytes_per_place();
  for (std::size_t first = 0, end = 0; first < places.size(); first = end) {
    const std::size_t place = places[first];
    for (; end < places.size() && places[end] == place + end - first; ++end) places[end] = end;
    file_->read(place * bytes, {start + first * bytes, (end - first) * bytes});
  }
  return view_of(start, places.size());
}

/// Fresh pages are slow, so the buffer is kept for as long as it is large enough.
char* SumStore::memory_for(std::size_t places) {
  if (const std::size_t bytes = places * bytes_per_place(); bytes > buffer_bytes_) {
    buffer_.reset();
    buffer_ = cpu::zeroed_pages(bytes);
    buffer_bytes_ = bytes;
  }
  return static_cast<char*>(buffer_.get());
}

SumStore::Values SumStore::view_of(char* start, std::size_t places) const {
  const std::array shape = {places, channels.count, planes_};
  if (in_double_) return planes_in<std::complex<double>>(start, shape);
  return planes_in<std::complex<float>>(start, shape);
}

}  // namespace skymodel::io
