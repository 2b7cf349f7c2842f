#include "io/visibilities/ms/revision.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/fail.hpp"
#include "io/output/file_descriptor.hpp"

namespace skymodel::io::ms {
namespace {

namespace fs = std::filesystem;

/// The old table.dat, with the present number of rows.
constexpr std::string_view restated_name = "restated.dat";

/// The table's outline once it is staged. It has a fixed date, which a copy that keeps no dates
/// loses.
constexpr std::string_view outline_name = "outline";
constexpr timespec outline_date = {1'000'000'000, 0};

/// A journal is a folder with a link to each draft's table.dat. Each work folder has a link to it.
constexpr std::string_view journal_prefix = ".skymodel-journal-";
constexpr std::string_view journal_link = "journal";

fs::path drafted_dat(const fs::path& work) {
  return work / "draft" / "table.dat";
}

[[noreturn]] void fail_at(const fs::path& file) {
  throw fs::filesystem_error("", file, {errno, std::generic_category()});
}

FileDescriptor open_file(const fs::path& file, int flags = O_RDONLY) {
  FileDescriptor descriptor(file, flags);
  if (descriptor < 0) fail_at(file);
  return descriptor;
}

std::string bytes_of(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

void create_empty(const fs::path& file) {
  open_file(file, O_WRONLY | O_CREAT | O_EXCL);
}

/// Gives a file the owner and permissions of the table's, and waits until it is on the disk.
void prepare_for(const fs::path& table, const fs::path& file) {
  struct stat pattern = {};
  if (stat((table / "table.dat").c_str(), &pattern) != 0) fail_at(table / "table.dat");
  open_file(file).copy_owner(pattern);
  chmod(file.c_str(), pattern.st_mode & 0777);
  sync_to_disk(file);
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

/// Makes `folder`, which is two levels inside the table, a table with links to the same storage.
void mirror(const fs::path& table, const fs::path& folder) {
  fs::create_directory(folder, table);
  for (const auto& entry : fs::directory_iterator(table)) {
    const fs::path name = entry.path().filename();
    if (owner_of(name)) {
      fs::create_symlink("../.." / name, folder / name);
    } else if (name == "table.dat" || name == "table.info" || name == "table.lock") {
      fs::copy_file(entry, folder / name);
    }
  }
}

/// The work folder whose draft a journal says must replace the table.
std::optional<fs::path> overdue_work(const fs::path& table) {
  for (const fs::path& work : PendingFolder::left_in(table)) {
    if (exists(work / journal_link) && exists(drafted_dat(work))) return work;
  }
  return {};
}

/// All that a draft replaces, apart from the files of the managers that it removes.
std::string outline_of(const fs::path& table_dat, std::size_t rows) {
  return fmt::format("{} rows\n{}", rows, bytes_of(table_dat));
}

void write_outline(const fs::path& work, std::size_t rows) {
  const fs::path file = work / outline_name;
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << outline_of(work / restated_name, rows) << std::flush)) fail_at(file);
  stream.close();
  const std::array dates = {outline_date, outline_date};
  utimensat(AT_FDCWD, file.c_str(), dates.data(), 0);
}

bool has_its_dates(const fs::path& work) {
  struct stat status = {};
  return stat((work / outline_name).c_str(), &status) == 0 &&
         status.st_mtime == outline_date.tv_sec;
}

/// Whether the draft would undo what another program has done since. It keeps the other managers'
/// files as they are, so their values may have changed.
bool is_outdated(const fs::path& work) {
  const fs::path folder = work.parent_path();
  const Table table = Table::open(folder);
  if (bytes_of(work / outline_name) != outline_of(folder / "table.dat", table.rows())) return true;
  std::set<unsigned> removed = manager_numbers(table);
  std::erase_if(removed, [&](unsigned it) { return !exists(work / fmt::format("table.f{}", it)); });
  // These are too large to compare. Staging blanked the state, which any writer then sets again.
  if (!has_its_dates(work)) return !removed.empty() && Lock::has_state(folder);
  return std::ranges::any_of(files_of(folder, removed), [&](const fs::path& file) {
    return last_write_time(file) > last_write_time(drafted_dat(work));
  });
}

void require_unchanged_since(const fs::path& work) {
  if (!is_outdated(work)) return;
  const fs::path journal = canonical(work / journal_link);
  std::set<std::string> behind;
  for (const auto& link : fs::directory_iterator(journal)) {
    if (exists(link)) behind.insert(canonical(link).parent_path().parent_path().parent_path());
  }
  fail(cause::damaged,
       "a run was killed before its result went into every part, and cannot be completed, since {} "
       "may have changed. The parts that lack the result are {}; to finish, remove the folder {}, "
       "and repeat the killed command on each of those parts",
       work.parent_path().string(), fmt::join(behind, ", "), journal.string());
}

void remove_finished_journals(const fs::path& table) {
  const auto is_overdue = [](const fs::directory_entry& link) { return exists(link.path()); };
  for (const auto& entry : fs::directory_iterator(table)) {
    if (entry.path().filename().string().starts_with(journal_prefix) &&
        std::ranges::none_of(fs::directory_iterator(entry), is_overdue)) {
      PendingFolder::remove(entry.path().c_str());
    }
  }
}

}  // namespace

void sync_to_disk(const fs::path& path) {
  // Some file systems cannot sync a folder, and say so with EINVAL.
  const FileDescriptor descriptor = open_file(path);
  if (fsync(descriptor) != 0 && errno != EINVAL) fail_at(path);
}

std::vector<fs::path> files_of(const fs::path& folder, const std::set<unsigned>& managers) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto owner = owner_of(entry);
    if (owner && managers.contains(*owner)) files.push_back(entry);
  }
  return files;
}

void replace_table_dat(const fs::path& table, const fs::path& file) {
  prepare_for(table, file);
  fs::rename(file, table / "table.dat");
  sync_to_disk(table);
}

Revision::Revision(const LockedTable& table)
    // Two deep, so that casacore finds no subtable's path to be relative to the draft's parent.
    : table_(table.folder),
      lock_(*table.lock),
      work_(table_),
      draft_folder_(drafted_dat(work_.path()).parent_path()) {
  mirror(table_, work_.path() / "original");
  original_ = Table::open(work_.path() / "original");
  mirror(table_, draft_folder_);
  draft_ = Table::open_scratch(draft_folder_);
  before_ = manager_numbers(*draft_);
  // A new manager must not write through a link to some other program's orphan.
  for (const auto& entry : fs::directory_iterator(draft_folder_)) {
    if (entry.is_symlink() && !before_.contains(*owner_of(entry))) fs::remove(entry);
  }
  draft_->flush();
  fs::copy_file(draft_folder_ / "table.dat", work_.path() / restated_name);
  write_outline(work_.path(), original_->rows());
}

void Revision::remove_manager(const Manager& manager,
                              const std::vector<std::string>& other_columns) {
  // casacore deletes what a link points to, so it is given empty files to delete.
  draft_->remove_manager(manager, other_columns, *original_, [&] {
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
  original_.reset();
  if (manager_numbers(Table::open(draft_folder_)) != after_) {
    fail(ErrorKind::system, "casacore could not read back what it wrote, so nothing was changed");
  }

  std::vector<fs::path> written = new_files();
  written.insert(written.end(), {draft_folder_ / "table.dat", work_.path() / restated_name,
                                 work_.path() / outline_name});
  for (const fs::path& file : written) prepare_for(table_, file);
  sync_to_disk(draft_folder_);

  std::set<unsigned> all = before_;
  all.insert(after_.begin(), after_.end());
  for (const unsigned number : all) {
    if (before_.contains(number) == after_.contains(number)) continue;
    create_empty(work_.path() / fmt::format("table.f{}", number));
  }
  sync_to_disk(work_.path());
}

fs::path Revision::draft_journal(std::span<Revision* const> revisions) {
  const fs::path& first = revisions.front()->work_.path();
  const std::string name = first.filename();
  fs::path journal = first.parent_path() / journal_prefix;
  journal += name.substr(name.rfind('-') + 1);
  fs::create_directory(first / "drafts", first);
  for (std::size_t index = 0; const Revision* revision : revisions) {
    const fs::path& work = revision->work_.path();
    fs::create_symlink(drafted_dat(work).lexically_relative(journal),
                       first / "drafts" / std::to_string(index++));
    fs::create_symlink(journal.lexically_relative(work), work / journal_link);
    sync_to_disk(work);
  }
  sync_to_disk(first / "drafts");
  return journal;
}

/// Does all that comes before the rename of the draft's table.dat. The table still reads as it did.
void Revision::stage() {
  for (const fs::path& file : new_files()) fs::rename(file, table_ / file.filename());
  // casacore refuses a table whose table.dat and state disagree, and they cannot change together.
  // So there is no state meanwhile, which is safe once table.dat has the right number of rows.
  fs::rename(work_.path() / restated_name, table_ / "table.dat");
  sync_to_disk(table_);
  lock_.set_state({});
}

void Revision::settle() {
  sync_to_disk(table_);
  lock_.set_state(Lock::state_of(draft_folder_));
  // A program that opened the table without waiting for the lock still counts on the old files.
  const bool removed = !std::ranges::includes(after_, before_);
  if (!removed || !lock_.is_shared()) clear_work(work_.path(), after_);
}

void Revision::commit(std::span<Revision* const> revisions) {
  const auto publish = [](const Revision* it) {
    fs::rename(it->draft_folder_ / "table.dat", it->table_ / "table.dat");
  };
  const Revision& first = *revisions.front();
  const fs::path journal = revisions.size() > 1 ? draft_journal(revisions) : fs::path();
  const PendingFolder::Uninterrupted uninterrupted;
  try {
    for (Revision* revision : revisions) {
      if (!revision->work_.hold()) fail(ErrorKind::system, "interrupted");
      revision->stage();
    }
    journal.empty() ? publish(&first) : fs::rename(first.work_.path() / "drafts", journal);
  } catch (...) {
    for (const Revision* it : revisions) {
      if (exists(it->work_.path())) clear_work(it->work_.path(), it->before_);
    }
    throw;
  }
  if (!journal.empty()) {
    sync_to_disk(first.table_);
    std::ranges::for_each(revisions, publish);
  }
  std::ranges::for_each(revisions, &Revision::settle);
  if (!journal.empty()) PendingFolder::remove(journal.c_str());
}

bool Revision::is_behind(const fs::path& table) {
  return overdue_work(table).has_value();
}

void Revision::recover(std::span<const LockedTable> tables) {
  for (const LockedTable& table : tables) {
    if (const auto work = overdue_work(table.folder)) require_unchanged_since(*work);
  }
  for (const LockedTable& table : tables) {
    if (const auto work = overdue_work(table.folder)) {
      table.lock->set_state({});
      replace_table_dat(table.folder, drafted_dat(*work));
    }
    for (const fs::path& work : PendingFolder::left_in(table.folder)) {
      clear_work(work, manager_numbers(Table::open(table.folder)));
    }
  }
  for (const LockedTable& table : tables) remove_finished_journals(table.folder);
}

}  // namespace skymodel::io::ms
