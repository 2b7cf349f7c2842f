#pragma once

#include <unordered_map>

#include "pipeline/plans/scratch_file.hpp"
#include "pipeline/plans/sum_key.hpp"

namespace skymodel::io {

/// Stokes planes for some keys, on some channels of one plan. Each key has a place, in memory or
/// in a scratch file, which is [plane][channel].
class SumStore {
 public:
  using Entry = std::pair<const SumKey, std::size_t>;  ///< A key and its place.
  using Values = decltype(VisibilityBlock::data);

  /// For a key in the index, and for its row while that is predicted.
  static constexpr std::size_t bytes_per_key = 160;

  /// Whether the planes must be kept in double.
  static bool needs_double(double accuracy) { return accuracy < 1e-6; }

  /// With `scratch_bytes`, the planes go to a file of that size if TMPDIR allows it.
  SumStore(std::size_t planes, bool in_double, std::size_t memory, std::size_t scratch_bytes);

  /// How many keys fit, on so many channels.
  std::size_t capacity(std::size_t channel_count) const;

  std::size_t size() const { return index_.size(); }
  void clear();

  /// Null if the key is there already. A new one has no place until it is given to fill().
  Entry* add(const SumKey& key);

  /// Its place. It is quickest for keys that come in the order in which they were filled.
  std::optional<std::size_t> find(const SumKey& key);

  /// After clear(): makes room for so many places, on `channels` as they now are. With `may_map`,
  /// they go to a mapped file if they are too many for the memory.
  void reserve(std::size_t places, bool may_map = false);
  std::size_t places_left() const { return reserved_ - filled_.size(); }

  /// Gives these the next places, which `predict` fills as [place][channel][plane].
  void fill(std::span<Entry* const> entries, const std::function<void(const Values&)>& predict);

  /// Values that have these places, which it may renumber. They are valid until the next call.
  Values fetch(std::span<std::size_t> places);

  std::size_t bytes_per_place() const { return channels.count * cell_bytes_; }

  IndexRange channels;

 private:
  char* memory_for(std::size_t places);
  Values view_of(char* start, std::size_t places) const;

  std::size_t planes_;
  bool in_double_;
  std::size_t cell_bytes_;
  std::size_t memory_;
  std::optional<ScratchFile> file_;
  std::shared_ptr<void> buffer_;  ///< Every place, or those on their way to or from the file.
  std::size_t buffer_bytes_ = 0;
  std::size_t reserved_ = 0;
  std::unordered_map<SumKey, std::size_t, SumKey::Hash> index_;
  std::vector<const Entry*> filled_;  ///< By place.
  std::size_t next_ = 0;              ///< The place after the last that was found.
};

}  // namespace skymodel::io
