// The syntax of ignore files, and which files a snapshot takes.

#include "code/ignore_rules.hpp"

#include "code/snapshot.hpp"
#include "tests/support/user.hpp"
#include "util/error.hpp"

namespace ml_task::test {
namespace {

std::string snapshot_paths(const std::string& code_path, const SnapshotOptions& options = {}) {
  Strings paths;
  for (const CodeEntry& entry : take_snapshot(code_path, options).entries) {
    paths.push_back(entry.path);
  }
  return join(paths, " ");
}

}  // namespace

TEST_CASE("code: ignore patterns follow git's syntax") {
  struct Row {
    std::string patterns;
    std::string path;  ///< a folder's ends with a slash
    std::optional<bool> is_ignored;
  };
  constexpr std::nullopt_t no_match = std::nullopt;
  for (const Row& row : std::vector<Row>{
           {"*.pt", "a/b/model.pt", true},
           {"*.pt", "model.pth", no_match},
           {"*", ".hidden", true},
           {"run?", "run1", true},
           {"[a-c].txt", "d.txt", no_match},
           {"data/", "a/data/", true},
           {"data/", "data", no_match},
           {"/data", "data", true},
           {"/data", "a/data", no_match},
           {"a/b", "x/a/b", no_match},
           {"a/*", "a/b/c", no_match},
           {"**/logs", "logs", true},
           {"**/logs", "a/b/logs", true},
           {"a/**/z", "a/z", true},
           {"a/**/z", "a/b/c/z", true},
           {"a/**/z", "b/a/z", no_match},
           {"a/**", "a/b/c", true},
           {"a/**", "a/", no_match},
           {"*.pt\n!best.pt", "best.pt", false},
           {"!best.pt\n*.pt", "best.pt", true},
           {"#a", "#a", no_match},
           {"\\#a", "#a", true},
           {"\\!a", "!a", true},
           {"a  \r\n", "a", true},
           {"a\\ ", "a ", true},
           {" a", "a", no_match},
           {"\n/\n!\n", "a/", no_match},
       }) {
    INFO(row.patterns, " on ", row.path);
    Strings parts = split(row.path, '/');
    const bool is_folder = parts.back().empty();
    if (is_folder) {
      parts.pop_back();
    }
    CHECK(IgnoreRules(row.patterns).ignores(parts, 0, is_folder) == row.is_ignored);
  }
}

TEST_CASE("code: the deepest ignore file decides and ours beats git's") {
  User user;
  user.write("src/.gitignore", "\xEF\xBB\xBF*.log\r\n*.pt\r\n.*ignore\r\n");
  user.write("src/.mltaskignore", "!best.pt\n/notes\n");
  user.write("src/a/.gitignore", "!*.log\n!notes\nbest.pt\n/x\n");
  for (const std::string name : {"top.log", "last.pt", "notes", "a/kept.log", "a/best.pt",
                                 "a/notes", "a/x", "b/x", "b/b.log"}) {
    user.write("src/" + name, "");
  }
  CHECK(snapshot_paths(user.home() / "src/") == "a a/best.pt a/kept.log a/notes b b/x");
}

TEST_CASE("code: a repository's rules apply below it but not inside another repository") {
  User user;
  user.write("top/.git/info/exclude", "*.tmp\n");
  user.write("top/.gitignore", "/src/built\n*.bin\n");
  user.write("top/src/lib/.git/HEAD", "");
  for (const std::string name : {"a.py", "a.tmp", "a.bin", "built", "lib/b.bin"}) {
    user.write("top/src/" + name, "");
  }
  const Path code = user.home() / "top/src/";
  CHECK(snapshot_paths(code) == "a.py lib lib/b.bin");
  CHECK(snapshot_paths(code, {.selection = Selection::Version1}) == "a.py lib");
}

TEST_CASE("code: a trailing slash takes a folder's contents") {
  User user;
  user.write("src/train.py", "");
  CHECK(snapshot_paths(user.home() / "src/") == "train.py");
  CHECK(snapshot_paths(user.home() / "src/.") == "train.py");
  CHECK(snapshot_paths(user.home() / "src") == "src src/train.py");
  CHECK(snapshot_paths(user.home() / "src/train.py") == "train.py");
}

TEST_CASE("code: only a link that leads out of the code is warned of") {
  User user;
  user.write("src/a/file", "");
  user.write("outside", "12345");
  const Path code = user.home() / "src/";
  std::filesystem::create_symlink("../a/file", code / "a/inner");
  std::filesystem::create_symlink("../outside", code / "outer");
  const Strings warnings = take_snapshot(code, {}).warnings;
  REQUIRE(warnings.size() == 1);
  CHECK_HAS(warnings[0], "`outer` is a link");
  CHECK(take_snapshot(code, {.links = LinkPolicy::Keep}).warnings.empty());
  CHECK(take_snapshot(code, {.links = LinkPolicy::Copy}).bytes == 5);
}

TEST_CASE("code: code at a limit is taken and code over it is refused") {
  User user;
  user.write("src/a", "123");
  user.write("src/b", "45");
  const Path code = user.home() / "src/";
  CHECK(take_snapshot(code, {.max_bytes = 5, .max_entries = 2}).files == 2);
  CHECK_THROWS_AS(take_snapshot(code, {.max_bytes = 4}), Error);
  CHECK_THROWS_AS(take_snapshot(code, {.max_entries = 1}), Error);
}

TEST_CASE("code: the largest parts are those inside a folder that holds everything") {
  constexpr CodeEntry::Kind folder = CodeEntry::Kind::Folder;
  const Snapshot snapshot{.entries = {{.path = "src", .kind = folder},
                                      {.path = "src/data", .kind = folder},
                                      {.path = "src/data/1", .size = 10},
                                      {.path = "src/data/2", .size = 20},
                                      {.path = "src/model", .size = 2048}}};
  CHECK(snapshot.largest_parts() ==
        Strings{"  2.0 KiB  src/model", "     30 B  src/data/ (2 files)"});
  CHECK_HAS(snapshot.largest_parts(/*by_count=*/true).front(), "src/data/");
}

}  // namespace ml_task::test
