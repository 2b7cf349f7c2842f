#include "pipeline/ranks/shared_copy.hpp"

#include <algorithm>
#include <future>

#include <sys/stat.h>

#include "core/base/fail.hpp"
#include "io/output/pending_file.hpp"
#include "pipeline/ranks/deal.hpp"
#include "pipeline/ranks/parcels.hpp"

namespace skymodel::io {
namespace {

/// Each rank writes its own rows into the root's file.
class SharedFile : public BlockSink {
 public:
  SharedFile(Communicator& comm, VisibilityFile& file, std::unique_ptr<BlockSink> whole,
             const Draft& draft, const Destination& destination)
      : comm_(comm), file_(file), whole_(std::move(whole)), part_(draft, destination.path) {}

  void write(const Block& block) override { file_.write_rows(block, part_); }

  void flush() override {
    std::vector<Seam> seams = gather(comm_, part_.close());
    if (whole_) whole_->draft().file->expect(std::move(seams));
  }

  void finish() override { whole_->finish(); }

 private:
  Communicator& comm_;
  VisibilityFile& file_;
  std::unique_ptr<BlockSink> whole_;  ///< The root's.
  PendingPart part_;
};

/// The one writer takes the others' results between its own, in the order of the rows.
class Collector : public BlockSink {
 public:
  Collector(Communicator& comm, std::vector<Hand> hands, std::unique_ptr<BlockSink> whole)
      : comm_(comm), hands_(std::move(hands)), whole_(std::move(whole)) {}

  void write(const Block& block) override {
    collect();
    put(block);
    collect();
  }

  void flush() override { collect(); }
  void finish() override { whole_->finish(); }

 private:
  void put(const Block& block) {
    whole_->write(block);
    written_ += block.extent.rows;
    if (written_ == hands_[hand_].rows.end()) hand_ += 1;
  }

  /// As far as the root's next hand.
  void collect() {
    while (hand_ < hands_.size() && hands_[hand_].rank != 0) {
      Parcel::from(comm_, hands_[hand_].rank)(arrived_).close();
      for (const BlockResult& result : arrived_) put(result.block);
    }
  }

  Communicator& comm_;
  std::vector<Hand> hands_;
  std::unique_ptr<BlockSink> whole_;
  std::vector<BlockResult> arrived_;
  std::size_t hand_ = 0;
  std::size_t written_ = 0;
};

/// Sends a whole hand at a time, and in the background, so that a rank computes on while it waits
/// for its turn at the one writer.
class Courier : public BlockSink {
 public:
  Courier(Communicator& comm, std::vector<IndexRange> hands)
      : comm_(comm), hands_(std::move(hands)) {}

  void write(const Block& block) override {
    if (rows_left_ == 0) rows_left_ = hands_.take().count;
    results_.push_back(BlockResult::of(block));
    rows_left_ -= block.extent.rows;
    if (rows_left_ > 0) return;
    flush();
    sending_ = std::async(std::launch::async, [this, hand = std::exchange(results_, {})]() mutable {
      Parcel::to(comm_, 0)(hand).close();
    });
  }

  void flush() override {
    if (sending_.valid()) sending_.get();
  }

  void finish() override {}

 private:
  Communicator& comm_;
  RowQueue hands_;
  std::size_t rows_left_ = 0;
  std::vector<BlockResult> results_;
  std::future<void> sending_;
};

[[noreturn]] void fail_as_unshared(const Communicator& comm, const std::filesystem::path& path,
                                   std::string_view fault) {
  fail(ErrorKind::system,
       "{}: rank {} {}; it must be on a file system that every rank shares, at the same path",
       path.string(), comm.rank(), fault);
}

/// A copy on a node's own disk has another inode. It passes only if it kept the time of its last
/// change, which says nothing about what a folder holds.
struct Likeness {
  static Likeness of(const std::filesystem::path& path) {
    struct stat found = {};
    if (stat(path.c_str(), &found) != 0) return {};
    return {true, S_ISREG(found.st_mode), found.st_ino, found.st_size, found.st_mtim};
  }

  bool matches(const Likeness& other) const {
    if (!plain) return inode == other.inode;
    return size == other.size &&
           (inode == other.inode ||
            (changed.tv_sec == other.changed.tv_sec && changed.tv_nsec == other.changed.tv_nsec));
  }

  bool exists = false;
  bool plain = false;
  ino_t inode = 0;
  off_t size = 0;
  timespec changed = {};
};

}  // namespace

void require_shared(Communicator& comm, const Paths& paths) {
  std::vector<Likeness> leaders;
  if (comm.is_root()) std::ranges::transform(paths, std::back_inserter(leaders), Likeness::of);
  broadcast(comm, leaders);
  for (std::size_t index = 0; index < paths.size() && !comm.is_root(); ++index) {
    if (!leaders[index].exists) continue;  // Its reader will say so.
    const Likeness own = Likeness::of(paths[index]);
    if (!own.exists) fail_as_unshared(comm, paths[index], "cannot find it");
    if (!own.matches(leaders[index]))
      fail_as_unshared(comm, paths[index], "finds another file there than rank 0 does");
  }
}

std::unique_ptr<VisibilityFile> open_together(Communicator& comm, const std::filesystem::path& path,
                                              const OpenOptions& options) {
  std::unique_ptr<VisibilityFile> file;
  if (comm.is_root()) file = open_visibility_file(path, options);
  require_shared(comm, {path});
  if (comm.is_root()) return file;
  return open_visibility_file(path, {.column = options.column, .locked_for_us = true});
}

std::unique_ptr<BlockSink> start_copy_together(Communicator& comm, VisibilityFile& file,
                                               const CopyOrder& order) {
  if (comm.size() == 1) return file.start_copy(order.destination, order.history, order.memory);

  const RowGranularity granularity = file.share(order.memory);
  std::unique_ptr<BlockSink> whole;
  Draft draft;
  if (comm.is_root()) {
    whole = file.start_copy(order.destination, order.history, order.memory);
    draft = whole->draft();
  }
  broadcast(comm, draft.path, draft.offset);
  if (!exists(draft.path)) {
    fail_as_unshared(comm, order.destination.path, "cannot find what rank 0 has begun to write");
  }

  std::vector<Hand> hands = deal(comm, file, order.selection, granularity, order.seconds_per_cell);
  std::vector<IndexRange> mine = rows_of(comm.rank(), hands);
  file.read_only(mine);
  if (!granularity.one_writer) {
    return std::make_unique<SharedFile>(comm, file, std::move(whole), draft, order.destination);
  }
  if (comm.is_root()) return std::make_unique<Collector>(comm, std::move(hands), std::move(whole));
  return std::make_unique<Courier>(comm, std::move(mine));
}

}  // namespace skymodel::io
