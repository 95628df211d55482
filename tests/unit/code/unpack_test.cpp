// Unpacking archives of code, whole and damaged.

#include <fmt/core.h>

#include <numeric>

#include "code/archive.hpp"
#include "code/tar_header.hpp"
#include "tests/support/user.hpp"
#include "util/digest.hpp"
#include "util/error.hpp"

namespace ml_task::test {
namespace {

std::string tar_file(const std::string& path, const std::string& content = "text") {
  return tar_header({.path = path, .mode = 04755, .size = content.size()}) + content +
         std::string(tar_padding(content.size()), '\0');
}

std::string tar_link(const std::string& path, const std::string& target) {
  return tar_header({.path = path, .kind = CodeEntry::Kind::Link, .mode = 0777, .target = target});
}

/// Returns a header that is sound, but has the given type letter.
std::string tar_entry_of_type(char type) {
  std::string block = tar_link("odd", "a");
  block[156] = type;
  block.replace(148, 8, 8, ' ');
  return block.replace(148, 7,
                       fmt::format("{:07o}", std::accumulate(block.begin(), block.end(), 0)));
}

void unpack_tar(const std::string& tar, const std::string& hash, const Path& folder) {
  make_directories(folder);
  const auto fetch = [&](const ByteSink& sink) {
    GzipWriter gzip(sink);
    gzip.write(tar);
    gzip.finish();
  };
  unpack_archive(fetch, hash, folder);
}

}  // namespace

TEST_CASE("unpacking keeps names of any length and encoding") {
  const std::string long_part(120, 'a');
  for (const std::string& name : Strings{"code.tar", "训练", long_part, long_part + "/训练",
                                         long_part + "e\u0301", long_part + "\xC4\xE3"}) {
    INFO(name);
    const User user;
    const Path folder = user.home() / "code";
    const std::string tar = tar_file(name) + tar_link("link", name) + std::string(1024, '\0');
    unpack_tar(tar, sha256_hex(tar), folder);
    CHECK(read_file(folder / name) == "text");
    CHECK(std::filesystem::read_symlink(folder / "link") == name);
    CHECK(std::filesystem::status(folder / name).permissions() == std::filesystem::perms{0755});
  }
}

TEST_CASE("unpacking refuses an archive that is damaged or leaves its folder") {
  const std::string long_name(120, 'a');
  for (const auto& [entries, cause] : std::vector<std::pair<std::string, std::string>>{
           {tar_file("../escaped"), "outside its folder"},
           {tar_file(long_name + "/../../escaped"), "outside its folder"},
           {tar_file(""), "outside its folder"},
           {tar_link("up", "..") + tar_file("up/escaped"), "create the link"},
           {tar_file("a") + tar_file("a"), "exists"},
           {tar_file("a") + tar_entry_of_type('1'), "damaged"},
           {tar_entry_of_type('3'), "damaged"},
           {tar_entry_of_type('6'), "damaged"},
           {tar_entry_of_type('Z'), "damaged"},
           {tar_file(long_name + '\0' + 'b'), "damaged"},
           {tar_file(std::string(70'000, 'a')), "damaged"},
           {replace_all(tar_file(long_name), "130 path", "999 path"), "damaged"},
           {tar_file("a") + tar_file("b").replace(0, 1, "c"), "damaged"},
           {tar_header({.path = "a", .size = 5000}), "damaged"},
           {std::string(tar_block, 'a'), "damaged"}}) {
    INFO(entries.substr(0, 20));
    const User user;
    const Path folder = user.home() / "code";
    const std::string tar = entries + std::string(1024, '\0');
    CHECK_THROWS_WITH_AS(unpack_tar(tar, sha256_hex(tar), folder), doctest::Contains(cause.c_str()),
                         Error);
    CHECK_FALSE(path_exists(user.home() / "escaped"));
  }
}

TEST_CASE("unpacking writes nothing from an archive with another hash") {
  const User user;
  const Path folder = user.home() / "code";
  CHECK_THROWS_WITH_AS(unpack_tar(tar_file("a"), sha256_hex("other"), folder),
                       doctest::Contains("hash differs"), Error);
  CHECK(std::filesystem::is_empty(folder));
}

}  // namespace ml_task::test
