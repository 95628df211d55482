#include "code/snapshot.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <memory>

#include "code/ignore_stack.hpp"
#include "util/digest.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace ml_task {
namespace {

namespace fs = std::filesystem;

constexpr const char* ignore_hint =
    "list what the task does not need in a `.mltaskignore` file, in the syntax of `.gitignore`";

Error unreadable(const Path& path, const std::string& hint) {
  return {ErrorKind::Invalid, errno_error("read " + path.string()).what(), hint};
}

class Walker {
 public:
  Walker(const SnapshotOptions& options, Snapshot& snapshot)
      : options_(options), snapshot_(snapshot) {}

  /// Inside a git repository, the ignore files between its top and `root` apply too.
  void read_rules_above(const Path& root) {
    Path top = root;
    while (top != top.parent_path() && !path_exists(top / ".git")) {
      top = top.parent_path();
    }
    if (!path_exists(top / ".git")) {
      return;
    }
    rules_.enter_repository(top);
    for (const Path& part : top == root ? Path() : root.lexically_relative(top)) {
      rules_.enter(top, parts_.size());
      parts_.push_back(part);
      top /= part;
    }
  }

  void add(const std::string& path, const struct stat& facts) {
    CodeEntry entry{.path = path, .mode = facts.st_mode & ACCESSPERMS};
    if (S_ISREG(facts.st_mode)) {
      entry.size = facts.st_size;
      snapshot_.bytes += entry.size;
      ++snapshot_.files;
    } else if (S_ISDIR(facts.st_mode)) {
      entry.kind = CodeEntry::Kind::Folder;
    } else if (S_ISLNK(facts.st_mode)) {
      entry.kind = CodeEntry::Kind::Link;
      entry.target = fs::read_symlink(snapshot_.base / path);
      const Path resolved = (Path(path).parent_path() / entry.target).lexically_normal();
      if (options_.links == LinkPolicy::KeepAndWarn &&
          (resolved.is_absolute() || *resolved.begin() == "..")) {
        outward_links_.push_back(path);
      }
    } else {
      special_files_.push_back(path);
      return;
    }
    stamp(entry, facts);
    snapshot_.entries.push_back(std::move(entry));
    if (snapshot_.entries.size() > options_.most_entries) {
      throw Error(ErrorKind::Refused,
                  fmt::format("the code has more than the limit of {} files and folders; the "
                              "fullest so far are:\n  {}",
                              options_.most_entries, join(snapshot_.largest_parts(true), "\n  ")),
                  ignore_hint);
    }
    if (S_ISDIR(facts.st_mode)) {
      walk(path + '/', facts);
    }
  }

  /// `prefix` is empty, or ends with a slash.
  void walk(const std::string& prefix, const struct stat& facts) {
    throw_if_interrupted();
    const Path folder = snapshot_.base / prefix;
    if (std::ranges::count(ancestors_, std::pair(facts.st_dev, facts.st_ino)) > 0) {
      throw Error(
          ErrorKind::Invalid,
          fmt::format("the link `{}` leads to a folder that it is in, so it cannot be copied",
                      prefix),
          ignore_hint);
    }
    ancestors_.emplace_back(facts.st_dev, facts.st_ino);
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
    const Strings names = names_in(listing.get(), folder);
    if (std::ranges::binary_search(names, ".gitignore") ||
        std::ranges::binary_search(names, ".mltaskignore")) {
      rules_.enter(folder, parts_.size());
    }
    for (const std::string& name : names) {
      parts_.push_back(name);
      visit(prefix + name, dirfd(listing.get()));
      parts_.pop_back();
    }
    rules_.leave(parts_.size());
    ancestors_.pop_back();
  }

  [[nodiscard]] std::string fingerprint() const {
    return has_fresh_file_ ? "" : sha256_hex(stamps_);
  }

  void add_warnings() {
    const auto warn = [&](const Strings& paths, std::string_view problem) {
      if (!paths.empty()) {
        snapshot_.warnings.push_back(fmt::format(
            "`{}`{} {}", paths.front(),
            paths.size() > 1 ? fmt::format(" (and {} more)", paths.size() - 1) : "", problem));
      }
    };
    warn(outward_links_,
         "is a link that leads out of the code, and goes as a link; `--copy-links` uploads its "
         "target, and `--links` keeps it without this warning");
    warn(special_files_, "is a pipe, socket or device, and is left out");
  }

 private:
  static Strings names_in(DIR* listing, const Path& folder) {
    Strings names;
    while (listing != nullptr) {
      errno = 0;
      const dirent* const entry = readdir(listing);
      if (entry == nullptr) {
        break;
      }
      if (const std::string_view name = entry->d_name;
          name != "." && name != ".." && name != ".git") {
        names.emplace_back(name);
      }
    }
    if (errno != 0) {
      throw unreadable(folder, ignore_hint);
    }
    std::ranges::sort(names);
    return names;
  }

  /// The change time cannot be set back, so a file that keeps its stamp has kept its content.
  void stamp(const CodeEntry& entry, const struct stat& facts) {
    stamps_.append(entry.path).append(1, '\0').append(entry.target).append(1, '\0');
    std::array<std::int64_t, 7> numbers{facts.st_mode};
    if (S_ISREG(facts.st_mode)) {
      numbers = {
          facts.st_mode,        facts.st_size,         static_cast<std::int64_t>(facts.st_ino),
          facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,
          facts.st_ctim.tv_nsec};
      has_fresh_file_ =
          has_fresh_file_ || std::max(facts.st_ctime, facts.st_mtime) >= settled_before_;
    }
    stamps_.append(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
  }

  void visit(const std::string& path, int folder) {
    struct stat facts{};
    const bool is_known =
        fstatat(folder, parts_.back().c_str(), &facts,
                options_.links == LinkPolicy::Copy ? 0 : AT_SYMLINK_NOFOLLOW) == 0;
    if (rules_.ignores(parts_, S_ISDIR(facts.st_mode)) ||
        std::ranges::count(options_.left_out, path) > 0) {
      ++snapshot_.ignored;
    } else if (!is_known) {
      throw unreadable(snapshot_.base / path, ignore_hint);
    } else {
      add(path, facts);
    }
  }

  const SnapshotOptions& options_;
  Snapshot& snapshot_;
  IgnoreStack rules_;
  Strings parts_;  ///< the path being visited, from the top of the repository
  std::vector<std::pair<dev_t, ino_t>> ancestors_;
  Strings outward_links_;
  Strings special_files_;
  std::string stamps_;
  std::time_t settled_before_ = std::time(nullptr) - 2;  ///< some file systems count in two seconds
  bool has_fresh_file_ = false;
};

Path expand_home(const std::string& path) {
  const std::optional<std::string> home =
      path.starts_with("~/") ? find_variable(process_environment(), "HOME") : std::nullopt;
  return home ? *home + path.substr(1) : path;
}

}  // namespace

Strings Snapshot::largest_parts(bool by_count) const {
  constexpr std::size_t most_shown = 5;
  struct Part {
    std::string name;
    std::uint64_t bytes = 0;
    std::size_t count = 0;
  };
  // A folder that holds everything tells nothing, so look inside it.
  std::size_t depth = 0;
  for (std::size_t i = 0;
       i + 1 < entries.size() && entries.back().path.starts_with(entries[i].path + '/'); ++i) {
    depth = entries[i].path.size() + 1;
  }
  std::map<std::string, Part> by_name;
  for (const CodeEntry& entry : entries) {
    if (entry.path.size() > depth && entry.kind != CodeEntry::Kind::Folder) {
      const std::size_t slash = entry.path.find('/', depth);
      const std::string name = entry.path.substr(0, slash == std::string::npos ? slash : slash + 1);
      Part& part = by_name[name];
      part = {name, part.bytes + entry.size, part.count + 1};
    }
  }
  std::vector<Part> parts;
  parts.reserve(by_name.size());
  for (auto& [name, part] : by_name) {
    parts.push_back(std::move(part));
  }
  std::ranges::stable_sort(parts, std::greater(),
                           [&](const Part& part) { return by_count ? part.count : part.bytes; });
  parts.resize(std::min(parts.size(), most_shown));
  Strings lines;
  for (const Part& part : parts) {
    lines.push_back(fmt::format("{:>9}  {}{}", format_bytes(part.bytes), part.name,
                                part.name.ends_with('/')
                                    ? " (" + count_of(static_cast<double>(part.count), "file") + ")"
                                    : ""));
  }
  return lines;
}

Snapshot take_snapshot(const std::string& code_path, const SnapshotOptions& options) {
  const Path given = expand_home(code_path);
  struct stat facts{};
  if (stat(given.c_str(), &facts) != 0) {
    throw unreadable(given, fmt::format("the code's path is taken from the current folder, {}",
                                        fs::current_path().native()));
  }
  const Path name = given.filename();
  const bool takes_contents = name.empty() || name == "." || name == "..";
  Snapshot snapshot{.base = takes_contents ? given : given.parent_path()};
  Walker walker(options, snapshot);
  walker.read_rules_above(fs::canonical(given));
  takes_contents ? walker.walk("", facts) : walker.add(name, facts);
  walker.add_warnings();
  snapshot.fingerprint = walker.fingerprint();
  if (snapshot.files == 0 && snapshot.ignored > 0) {
    snapshot.warnings.emplace_back(
        "every file of the code is ignored, by a `.gitignore` or `.mltaskignore` in it or above "
        "it");
  }
  if (snapshot.bytes > options.most_bytes) {
    throw Error(ErrorKind::Refused,
                fmt::format("the code is {}, over the limit of {}; its largest parts are:\n  {}",
                            format_bytes(snapshot.bytes), format_bytes(options.most_bytes),
                            join(snapshot.largest_parts(), "\n  ")),
                fmt::format("{}; or raise `CodeLimit` in the profile", ignore_hint));
  }
  return snapshot;
}

}  // namespace ml_task
