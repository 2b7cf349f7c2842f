#include "io/visibilities/ms/flag_draft.hpp"

namespace skymodel::io::ms {
namespace {

Column add_flag_column(Revision& revision, Storage storage) {
  const Column old = revision.original()["FLAG"];
  storage.fixed_shape = storage.fixed_shape && old.has_fixed_shape();
  storage.flags = true;
  return revision.draft().add_column(FlagDraft::unfinished_name, "FLAG", storage);
}

}  // namespace

FlagDraft::FlagDraft(Revision& revision, Storage storage, std::size_t cached_samples,
                     std::size_t most_bytes)
    : column_(add_flag_column(revision, std::move(storage))) {
  const Column old = revision.original()["FLAG"];
  std::vector<std::uint8_t> cell;
  for (std::size_t row = 0; row < revision.original().rows(); ++row) {
    if (!old.is_defined(row)) continue;
    const CellShape shape = old.shape(row);
    cell.resize(samples_in(shape));
    old.read({row, 1}, shape, reinterpret_cast<bool*>(cell.data()));
    column_.write({row, 1}, shape, reinterpret_cast<const bool*>(cell.data()));
  }
  column_.cache(cached_samples, most_bytes);
}

void FlagDraft::write(const Block& block, std::size_t first, std::span<const std::size_t> rows,
                      const CellShape& shape) const {
  const auto* const flags = reinterpret_cast<const bool*>(block.flags.data());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (block.selected[first + index] == 0) continue;
    column_.write({rows[index], 1}, shape, flags + (first + index) * samples_in(shape));
  }
}

}  // namespace skymodel::io::ms
