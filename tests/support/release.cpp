#include "tests/support/release.hpp"

#include <fmt/core.h>

#include "util/database.hpp"
#include "util/digest.hpp"
#include "util/time.hpp"

namespace ml_task::test {
namespace {

namespace fs = std::filesystem;

/// The release's times are milliseconds since 1970, and all start with these digits.
constexpr std::string_view recorded_digits = "1798271";
constexpr std::int64_t recorded_at = 1'798'271'681'000;
constexpr std::size_t time_digits = 13;

/// It is the same for the whole test, so that the times of different files still agree.
std::int64_t time_shift() {
  static const std::int64_t seconds =
      (to_unix_ms(now() - std::chrono::hours(1)) - recorded_at) / 1000;
  return seconds * 1000;
}

std::string with_renewed_times(std::string json) {
  const std::string start = fmt::format(":{}", recorded_digits);
  for (std::size_t at = json.find(start); at != std::string::npos; at = json.find(start, at + 1)) {
    const std::int64_t time = parse_integer(json.substr(at + 1, time_digits)).value();
    json.replace(at + 1, time_digits, std::to_string(time + time_shift()));
  }
  return json;
}

void move_and_renew(const Path& from, const Path& to) {
  const std::optional<std::string> text = read_file(from);
  REQUIRE_MESSAGE(text.has_value(), "the release wrote no " << from);
  fs::remove(from);
  make_directories(to.parent_path());
  replace_file(to, with_renewed_times(*text));
}

std::string record_name(const std::string& scope, const std::string& task_name,
                        const std::string& subject) {
  return sha256_hex(fmt::format("{}\n{}\n{}", scope, task_name, subject)).substr(0, 32);
}

}  // namespace

Path released(const std::string& name) {
  return source_path("tests/data/releases/90c89d2") / name;
}

void copy_released_project(User& user) {
  copy_released(user, "project", ".");
  // Modes are part of an archive's hash, and those of a checkout depend on its umask.
  CHECK_EXIT(user.shell("chmod -R a-st,u=rwX,go=rX code with_env with_git"), 0);
}

void copy_released(User& user, const std::string& name, const std::string& folder) {
  const char* const script = name.ends_with(".tar.gz")
                                 ? R"(mkdir -p "$2"; tar -xzmof "$1" -C "$2")"
                                 : R"(mkdir -p "$2"; cp -r --no-preserve=mode "$1/." "$2")";
  const Result result = user.shell(script, {released(name), folder});
  REQUIRE_MESSAGE(result.status == 0, result.err);
}

void renew_server_state(const Path& folder) {
  Database database(folder / "state.db");
  Strings records;
  database.run("SELECT record FROM jobs", {}, [&](const Database::Row& row) {
    records.emplace_back(row.text(0));
    return true;
  });
  for (const std::string& record : records) {
    database.run(
        "UPDATE jobs SET created = created + ?1, updated = updated + ?1, record = ?2 "
        "WHERE record = ?3",
        {time_shift(), with_renewed_times(record), record});
  }
  database.run("UPDATE logs SET time = time + ?", {time_shift()});
}

ReleasedRecords::ReleasedRecords(const User& user, std::string old_scope, std::string new_scope)
    : state_(user.home() / ".local/state/ml_task"),
      old_scope_(std::move(old_scope)),
      new_scope_(std::move(new_scope)) {}

void ReleasedRecords::move_journals() const {
  const auto folder_of = [&](const std::string& scope) {
    return state_ / "sweeps" / sha256_hex(scope).substr(0, 16);
  };
  for (const Path& file : std::vector<Path>(fs::directory_iterator(folder_of(old_scope_)), {})) {
    move_and_renew(file, folder_of(new_scope_) / file.filename());
  }
}

void ReleasedRecords::move_record_of_key(const std::string& task_name,
                                         const std::string& key) const {
  const auto file_of = [&](const std::string& scope) {
    const std::string name = record_name(scope, task_name, key);
    return state_ / "submits/keys" / name.substr(0, 2) / name;
  };
  move_and_renew(file_of(old_scope_), file_of(new_scope_));
}

void ReleasedRecords::move_record_without_key(const std::string& task_name,
                                              const std::string& task_hash) const {
  const auto file_of = [&](const std::string& scope) {
    // The release drew this ending at random.
    return state_ / "submits/unsettled" / (record_name(scope, task_name, task_hash) + "-a3k9bork");
  };
  move_and_renew(file_of(old_scope_), file_of(new_scope_));
}

}  // namespace ml_task::test
