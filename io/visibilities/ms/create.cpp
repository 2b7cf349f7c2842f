#include "io/visibilities/ms/create.hpp"

#include <cstring>

#include <fmt/format.h>
#include <sys/file.h>

#include "io/visibilities/conventions.hpp"
#include "io/visibilities/ms/destination.hpp"
#include "io/visibilities/ms/subtables.hpp"

namespace skymodel::io::ms {
namespace {

namespace fs = std::filesystem;

constexpr const char* new_set_name = "simulated.ms";

/// Returns the lock of any set that is there.
std::unique_ptr<Lock> claim(const fs::path& target, bool overwrite) {
  if (!exists(target)) return nullptr;
  if (!is_regular_file(target) && !exists(target / "DATA_DESCRIPTION" / "table.dat")) {
    fail(ErrorKind::system,
         "this exists and is no Measurement Set or plain file; name another output");
  }
  if (!overwrite) fail(cause::exists, "this exists; give --force to overwrite it");
  // A rename would succeed, but the owner made it read-only to keep it.
  if (access(target.c_str(), W_OK) != 0) {
    fail(cause::of_errno(), "cannot replace it: {}", std::strerror(errno));
  }
  return is_regular_file(target) ? nullptr : std::make_unique<Lock>(target, true);
}

/// A live run holds a lock on its work folder, so any that can be locked was left by a dead one.
void remove_abandoned_sets(const fs::path& folder) {
  for (const fs::path& work : PendingFolder::left_in(folder)) {
    const FileDescriptor descriptor(work, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (std::error_code unreadable;
        exists(work / new_set_name, unreadable) && flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
      PendingFolder::remove(work.c_str());
    }
  }
}

/// It is made in a hidden folder beside its place, and moved there when it is complete.
class NewSet : public BlockSink {
 public:
  NewSet(const Schedule& schedule, const Record& record, Destination destination, fs::path target)
      : destination_(std::move(destination)),
        target_(std::move(target)),
        cell_{schedule.observation.correlations.size(), schedule.observation.frequencies.size()},
        work_(target_.parent_path()),
        work_lock_(work_.path(), O_RDONLY | O_DIRECTORY) {
    flock(work_lock_, LOCK_EX | LOCK_NB);
    table_ = create_main_table(work_.path() / new_set_name, schedule);
    write_record((*table_)["DATA"], record);
    std::string message = fmt::format("DATA: {}", fmt::join(record, " "));
    std::ranges::replace(message, '\n', ' ');
    add_subtables(*table_, schedule, message, destination_.command_line);
  }

  void write(const Block& block) override {
    at_set(destination_.path, ErrorKind::system, [&] {
      const IndexRange rows = {block.extent.first_row, block.extent.rows};
      const auto put = [&](const std::string& name, const CellShape& shape, const auto& values) {
        table_.value()[name].write(rows, shape, values.data());
      };
      std::vector<double> times = block.time;
      for (double& time : times) time *= seconds_in_a_day;
      put("UVW", {3}, block.uvw);
      put("ANTENNA1", {}, block.antenna1);
      put("ANTENNA2", {}, block.antenna2);
      put("SCAN_NUMBER", {}, std::vector(rows.count, 1));
      for (const char* name : {"PROCESSOR_ID", "STATE_ID"})
        put(name, {}, std::vector(rows.count, -1));
      for (const char* name : {"TIME", "TIME_CENTROID"}) put(name, {}, times);
      for (const char* name : {"EXPOSURE", "INTERVAL"}) put(name, {}, block.interval);
      for (const char* name : {"SIGMA", "WEIGHT"}) {
        put(name, {cell_[0]}, std::vector(rows.count * cell_[0], 1.0F));
      }
      put("FLAG", cell_,
          std::span(reinterpret_cast<const bool*>(block.flags.data()), block.flags.size()));
      put("DATA", cell_, std::get<std::vector<std::complex<float>>>(block.data));
    });
  }

  void finish() override {
    at_set(destination_.path, ErrorKind::system, [&] {
      const fs::path folder = table_.value().folder();
      table_->close();
      for (const auto& entry : fs::recursive_directory_iterator(folder)) sync_to_disk(entry);
      sync_to_disk(folder);
      const std::unique_ptr<Lock> old = claim(target_, destination_.overwrite);
      const PendingFolder::Uninterrupted uninterrupted;
      if (!work_.hold()) fail(ErrorKind::system, "interrupted");
      if (exists(target_)) fs::rename(target_, work_.path() / "replaced");
      fs::rename(folder, target_);
      sync_to_disk(target_.parent_path());
      PendingFolder::remove(work_.path().c_str());
    });
  }

 private:
  Destination destination_;
  fs::path target_;  ///< The destination, with links followed.
  CellShape cell_;
  std::optional<Table> table_;
  PendingFolder work_;  ///< Goes before the table does, so that casacore finds nothing to remove.
  FileDescriptor work_lock_;
};

}  // namespace

std::unique_ptr<BlockSink> create(const Schedule& schedule, const std::vector<std::string>& history,
                                  const Destination& destination) {
  return at_set(destination.path, ErrorKind::system, [&] {
    // The empty name lets the path end in a slash, as a shell completes it.
    const fs::path target = (weakly_canonical(absolute(destination.path)) / "").parent_path();
    claim(target, destination.overwrite);
    remove_abandoned_sets(target.parent_path());
    const Observation& observation = schedule.observation;
    const std::size_t row_bytes = observation.frequencies.size() * observation.correlations.size() *
                                  sizeof(std::complex<float>);
    require_room(target.parent_path(),
                 static_cast<double>(schedule.rows()) * static_cast<double>(row_bytes), "it");
    return std::make_unique<NewSet>(schedule, history, destination, target);
  });
}

}  // namespace skymodel::io::ms
