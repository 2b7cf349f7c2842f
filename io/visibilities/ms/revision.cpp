#include "io/visibilities/ms/revision.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/fail.hpp"
#include "io/output/file_descriptor.hpp"

namespace skymodel::io::ms {
namespace {

namespace fs = std::filesystem;

/// The old table.dat, with the present number of rows.
constexpr std::string_view restated_name = "restated.dat";

[[noreturn]] void fail_at(const fs::path& file) {
  throw fs::filesystem_error("", file, {errno, std::generic_category()});
}

FileDescriptor open_file(const fs::path& file, int flags = O_RDONLY) {
  FileDescriptor descriptor(file, flags);
  if (descriptor < 0) fail_at(file);
  return descriptor;
}

void sync_to_disk(const fs::path& path) {
  // Some file systems cannot sync a folder, and say so with EINVAL.
  const FileDescriptor descriptor = open_file(path);
  if (fsync(descriptor) != 0 && errno != EINVAL) fail_at(path);
}

void create_empty(const fs::path& file) {
  open_file(file, O_WRONLY | O_CREAT | O_EXCL);
}

/// The number of the manager that a file belongs to.
std::optional<unsigned> owner_of(const fs::path& file) {
  constexpr std::string_view prefix = "table.f";
  const std::string name = file.filename();
  if (!name.starts_with(prefix)) return {};
  unsigned number = 0;
  const auto parsed = std::from_chars(&name[prefix.size()], &name[name.size()], number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::set<unsigned> manager_numbers(const Table& table) {
  std::set<unsigned> numbers;
  for (const Manager& manager : table.managers()) numbers.insert(manager.number);
  return numbers;
}

/// A work folder has an empty file for each manager that comes or goes. Whichever table.dat won,
/// the table's files of those that are not `in_use` can be removed.
void clear_work(const fs::path& work, const std::set<unsigned>& in_use) {
  std::set<unsigned> unused;
  for (const auto& entry : fs::directory_iterator(work)) {
    const auto owner = owner_of(entry);
    if (owner && !in_use.contains(*owner)) unused.insert(*owner);
  }
  for (const fs::path& file : files_of(work.parent_path(), unused)) fs::remove(file);
  PendingFolder::remove(work.c_str());
}

}  // namespace

std::vector<fs::path> files_of(const fs::path& folder, const std::set<unsigned>& managers) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto owner = owner_of(entry);
    if (owner && managers.contains(*owner)) files.push_back(entry);
  }
  return files;
}

Revision::Revision(const fs::path& table, const Lock& lock)
    // Two deep, so that casacore finds no subtable's path to be relative to the draft's parent.
    : table_(table), lock_(lock), work_(table), draft_folder_(work_.path() / "draft") {
  fs::create_directory(draft_folder_, table);
  for (const auto& entry : fs::directory_iterator(table)) {
    const fs::path name = entry.path().filename();
    if (owner_of(name)) {
      fs::create_symlink("../.." / name, draft_folder_ / name);
    } else if (name == "table.dat" || name == "table.info" || name == "table.lock") {
      fs::copy_file(entry, draft_folder_ / name);
    }
  }
  draft_ = Table::open_scratch(draft_folder_);
  before_ = manager_numbers(*draft_);
  // A new manager must not write through a link to some other program's orphan.
  for (const auto& entry : fs::directory_iterator(draft_folder_)) {
    if (entry.is_symlink() && !before_.contains(*owner_of(entry))) fs::remove(entry);
  }
  draft_->flush();
  fs::copy_file(draft_folder_ / "table.dat", work_.path() / restated_name);
}

void Revision::remove_manager(const Manager& manager,
                              const std::vector<std::string>& other_columns) {
  // casacore deletes what a link points to, so it is given empty files to delete.
  draft_->remove_manager(manager, other_columns, [&] {
    for (const fs::path& link : files_of(draft_folder_, {manager.number})) {
      fs::remove(link);
      create_empty(link);
    }
  });
}

std::vector<fs::path> Revision::new_files() const {
  std::set<unsigned> added = draft_ ? manager_numbers(*draft_) : after_;
  std::erase_if(added, [&](unsigned number) { return before_.contains(number); });
  return files_of(draft_folder_, added);
}

void Revision::start_flush() {
  if (growing_.empty()) growing_ = new_files();
  // This starts the writing too, and frees the pages that have been written for reuse.
  for (const fs::path& file : growing_) posix_fadvise(open_file(file), 0, 0, POSIX_FADV_DONTNEED);
}

void Revision::seal() {
  after_ = manager_numbers(*draft_);
  draft_->close();
  draft_.reset();
  if (manager_numbers(Table::open(draft_folder_)) != after_) {
    fail(ErrorKind::system, "casacore could not read back what it wrote, so nothing was changed");
  }

  struct stat pattern = {};
  if (stat((table_ / "table.dat").c_str(), &pattern) != 0) fail_at(table_ / "table.dat");
  std::vector<fs::path> written = new_files();
  written.insert(written.end(), {draft_folder_ / "table.dat", work_.path() / restated_name});
  for (const fs::path& file : written) {
    open_file(file).copy_owner(pattern);
    chmod(file.c_str(), pattern.st_mode & 0777);
    sync_to_disk(file);
  }

  std::set<unsigned> all = before_;
  all.insert(after_.begin(), after_.end());
  for (const unsigned number : all) {
    if (before_.contains(number) == after_.contains(number)) continue;
    create_empty(work_.path() / fmt::format("table.f{}", number));
  }
  sync_to_disk(work_.path());
}

void Revision::commit() {
  const std::string state = Lock::state_of(draft_folder_);
  if (!work_.hold()) fail(ErrorKind::system, "interrupted");
  const auto move_in = [&](const fs::path& file, const fs::path& name) {
    fs::rename(file, table_ / name);
  };
  try {
    for (const fs::path& file : new_files()) move_in(file, file.filename());
    // casacore refuses a table whose table.dat and state disagree, and they cannot change together.
    // So there is no state meanwhile, which is safe once table.dat has the right number of rows.
    move_in(work_.path() / restated_name, "table.dat");
    sync_to_disk(table_);
    lock_.set_state({});
    move_in(draft_folder_ / "table.dat", "table.dat");
  } catch (...) {
    clear_work(work_.path(), before_);
    throw;
  }
  sync_to_disk(table_);
  lock_.set_state(state);
  // A program that opened the table without waiting for the lock still counts on the old files.
  const bool removed = !std::ranges::includes(after_, before_);
  if (!removed || !lock_.is_shared()) clear_work(work_.path(), after_);
}

void Revision::clear_leftovers(const Table& table) {
  for (const fs::path& work : PendingFolder::left_in(table.folder())) {
    clear_work(work, manager_numbers(table));
  }
}

}  // namespace skymodel::io::ms
