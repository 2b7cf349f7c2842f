#pragma once

#include <span>

#include "io/visibilities/ms/revision.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::ms {

/// A new FLAG column in a Revision, which is to take the place of the old one.
class FlagDraft {
 public:
  /// Its name until then.
  static constexpr const char* unfinished_name = "SKYMODEL_UNFINISHED_FLAG";

  /// It starts as a copy. The last two are for Column::cache().
  FlagDraft(Revision& revision, Storage storage, std::size_t cached_samples,
            std::size_t most_bytes);

  /// Takes the flags of the block's selected rows from `first` on, which are `rows` of this table.
  void write(const Block& block, std::size_t first, std::span<const std::size_t> rows,
             const CellShape& shape) const;

 private:
  Column column_;
};

}  // namespace skymodel::io::ms
