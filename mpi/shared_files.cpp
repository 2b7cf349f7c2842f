#include <algorithm>

#include <sys/stat.h>

#include "core/base/threads.hpp"
#include "io/output/pending_file.hpp"
#include "mpi/collectives.hpp"
#include "mpi/ranks.hpp"
#include "mpi/row_partition.hpp"
#include "mpi/serialise.hpp"

namespace skymodel::mpi {
namespace {

using io::Block, io::BlockSink;

/// The parts of a computed block that a Measurement Set's writer looks at.
struct BlockResult {
  void serialize(auto& archive) {
    archive(block.extent, block.row_numbers, block.flags, block.selected);
    // cereal would take them one at a time.
    std::vector<std::complex<float>>& samples = std::get<0>(block.data);
    std::size_t count = samples.size();
    archive(count);
    samples.resize(count);
    archive(cereal::binary_data(samples.data(), count * sizeof samples.front()));
  }

  Block block;
};

/// Each rank writes its own rows into the root's file.
class SharedFileSink : public BlockSink {
 public:
  SharedFileSink(const Communicator& comm, io::VisibilityFile& file,
                 std::unique_ptr<BlockSink> whole, const io::PendingOutput& pending,
                 const io::Destination& destination)
      : comm_(comm),
        file_(file),
        whole_(std::move(whole)),
        pending_(pending),
        part_(pending, destination.path) {}

  void write(const Block& block) override { file_.write_rows(block, pending_, part_); }

  void flush() override {
    std::vector<io::Boundary> boundaries = gather(comm_, part_.close());
    if (whole_) whole_->pending().file->expect(std::move(boundaries));
  }

  void finish() override { whole_->finish(); }

 private:
  const Communicator& comm_;
  io::VisibilityFile& file_;
  std::unique_ptr<BlockSink> whole_;  ///< The root's.
  io::PendingOutput pending_;
  io::PendingPart part_;
};

/// The one writer takes the others' results between its own, in the order of the rows.
class GatheringSink : public BlockSink {
 public:
  GatheringSink(const Communicator& comm, std::vector<RowAssignment> assignments,
                std::unique_ptr<BlockSink> whole)
      : comm_(comm), assignments_(std::move(assignments)), whole_(std::move(whole)) {}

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
    if (written_ == assignments_[current_].rows.end()) current_ += 1;
  }

  /// As far as the root's next assignment.
  void collect() {
    while (current_ < assignments_.size() && assignments_[current_].rank != 0) {
      receive(comm_, assignments_[current_].rank, arrived_);
      for (const BlockResult& result : arrived_) put(result.block);
    }
  }

  const Communicator& comm_;
  std::vector<RowAssignment> assignments_;
  std::unique_ptr<BlockSink> whole_;
  std::vector<BlockResult> arrived_;
  std::size_t current_ = 0;
  std::size_t written_ = 0;
};

/// Sends a whole assignment at a time, and in the background, so that a rank computes on while it
/// waits for its turn at the one writer.
class SendingSink : public BlockSink {
 public:
  SendingSink(const Communicator& comm, std::vector<IndexRange> assignments)
      : comm_(comm), assignments_(std::move(assignments)) {}

  void write(const Block& block) override {
    if (rows_left_ == 0) rows_left_ = assignments_.take().count;
    Block& result = results_.emplace_back().block;
    result.extent = block.extent;
    result.row_numbers = block.row_numbers;
    result.data = block.data;
    result.flags = block.flags;
    result.selected = block.selected;
    rows_left_ -= block.extent.rows;
    if (rows_left_ > 0) return;
    flush();
    sending_ =
        in_background([this, results = std::exchange(results_, {})] { send(comm_, 0, results); });
  }

  void flush() override {
    if (sending_.valid()) sending_.get();
  }

  void finish() override {}

 private:
  const Communicator& comm_;
  io::RowQueue assignments_;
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
struct FileIdentity {
  static FileIdentity of(const std::filesystem::path& path) {
    struct stat found = {};
    if (stat(path.c_str(), &found) != 0) return {};
    return {true, S_ISREG(found.st_mode), found.st_ino, found.st_size, found.st_mtim};
  }

  bool matches(const FileIdentity& other) const {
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

void Ranks::require_shared(const io::Paths& paths) {
  std::vector<FileIdentity> at_root;
  if (is_root()) std::ranges::transform(paths, std::back_inserter(at_root), FileIdentity::of);
  mpi::broadcast(comm_, at_root);
  for (std::size_t index = 0; index < paths.size() && !is_root(); ++index) {
    if (!at_root[index].exists) continue;  // Its reader will say so.
    const FileIdentity own = FileIdentity::of(paths[index]);
    if (!own.exists) fail_as_unshared(comm_, paths[index], "cannot find it");
    if (!own.matches(at_root[index]))
      fail_as_unshared(comm_, paths[index], "finds another file there than rank 0 does");
  }
}

std::unique_ptr<io::VisibilityFile> Ranks::open(const std::filesystem::path& path,
                                                const io::OpenOptions& options) {
  auto file = is_root() ? io::open_visibility_file(path, options) : nullptr;
  require_shared({path});
  if (is_root()) return file;
  io::OpenOptions shared = options;
  shared.to_write = false;
  shared.locked_for_us = true;
  return io::open_visibility_file(path, shared);
}

std::unique_ptr<BlockSink> Ranks::start_copy(io::VisibilityFile& file,
                                             const io::Destination& destination,
                                             const io::OutputRequest& job, std::size_t memory) {
  const io::RowGranularity granularity = file.share(memory);
  std::unique_ptr<BlockSink> whole;
  io::PendingOutput pending;
  if (is_root()) {
    whole = file.start_copy(destination, job.history, memory);
    pending = whole->pending();
  }
  mpi::broadcast(comm_, pending.path, pending.offset, pending.flags, pending.weights);
  if (!exists(pending.path)) {
    fail_as_unshared(comm_, destination.path, "cannot find what rank 0 has begun to write");
  }

  std::vector<RowAssignment> assignments =
      partition_rows(comm_, job.selection, granularity, job.seconds_per_cell);
  std::vector<IndexRange> own = rows_of(rank(), assignments);
  file.read_only(own);
  if (!granularity.one_writer) {
    return std::make_unique<SharedFileSink>(comm_, file, std::move(whole), pending, destination);
  }
  if (is_root())
    return std::make_unique<GatheringSink>(comm_, std::move(assignments), std::move(whole));
  return std::make_unique<SendingSink>(comm_, std::move(own));
}

}  // namespace skymodel::mpi
