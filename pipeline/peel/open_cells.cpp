#include "pipeline/peel/open_cells.hpp"

#include <numeric>

#include "core/base/fail.hpp"
#include "core/base/parallel.hpp"
#include "engine/options.hpp"
#include "pipeline/peel/memory.hpp"

namespace skymodel::io {

OpenCells::OpenCells(const Cells& cells, const solver::Layout& layout, const FileOptions& options,
                     Solutions& solutions)
    : cells_(cells),
      layout_(layout),
      solutions_(solutions),
      limits_{options.compute.accuracy / 30,
              PeelMemory{options.memory}.joint_fit(thread_count(options.compute))},
      threads_(thread_count(options.compute)),
      capacity_(cells_within(cells, layout, options.memory)),
      missing_(cells.sizes()),
      put_off_(cells.size()),
      total_(std::accumulate(missing_.begin(), missing_.end(), 0.0)) {
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (missing_[cell] == 0) solutions.take(cell, {.gains = solutions.start_of(cell)});
  }
}

std::size_t cells_within(const Cells& cells, const solver::Layout& layout, std::size_t memory) {
  const std::size_t bytes = solver::CellSums::bytes(layout, cells.baselines().size());
  if (const std::size_t count = PeelMemory{memory}.sums() / bytes; count > 0) return count;
  fail(ErrorKind::unsupported,
       "the sums for one cell of {} directions and {} baselines need {} MiB; give --memory {}M, or "
       "solve for fewer directions",
       layout.directions, cells.baselines().size(), divide_up(bytes, 1 << 20),
       divide_up(PeelMemory::needed_for_sums(bytes), 1 << 20));
}

solver::CellSums* OpenCells::sums_for(std::size_t cell) {
  if (missing_[cell] == 0 || put_off_[cell]) return nullptr;
  if (const auto found = open_.find(cell); found != open_.end()) return found->second.get();
  if (open_.size() == capacity_) solve_complete();
  put_off_[cell] = open_.size() == capacity_;
  if (put_off_[cell]) return nullptr;
  if (spare_.empty())
    spare_.push_back(std::make_unique<solver::CellSums>(layout_, cells_.baselines().size()));
  solver::CellSums* const sums = open_.emplace(cell, std::move(spare_.back())).first->second.get();
  spare_.pop_back();
  return sums;
}

void OpenCells::count(std::size_t cell, std::size_t added) {
  added_ += static_cast<double>(added);
  missing_[cell] -= added;
  if (missing_[cell] == 0) complete_.push_back(cell);
  if (std::ssize(complete_) >= 4 * threads_ - 3) solve_complete();
}

void OpenCells::solve_complete() {
  std::vector<solver::Solution> solved;
  solved.reserve(complete_.size());
  for (const std::size_t cell : complete_) solved.push_back({.gains = solutions_.start_of(cell)});
  in_parallel(complete_.size(), threads_, [&](std::size_t index, int) {
    solver::CellSums& sums = *open_.at(complete_[index]);
    solved[index] = solver::solve(sums, cells_.baselines(), solved[index].gains, limits_);
    sums.clear();
  });
  for (std::size_t index = 0; index < complete_.size(); ++index) {
    solutions_.take(complete_[index], solved[index]);
    spare_.push_back(std::move(open_.extract(complete_[index]).mapped()));
  }
  complete_.clear();
}

bool OpenCells::end_pass() {
  solve_complete();
  if (!open_.empty())
    fail(ErrorKind::system, "the visibilities changed while they were being read");
  const bool more = std::ranges::count(put_off_, true) > 0;
  put_off_.assign(put_off_.size(), false);
  return more;
}

}  // namespace skymodel::io
