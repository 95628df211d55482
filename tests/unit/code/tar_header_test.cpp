// The exact bytes of an archive, which its name depends on.

#include "code/tar_header.hpp"

#include "code/archive.hpp"
#include "tests/support/user.hpp"
#include "util/digest.hpp"
#include "util/error.hpp"

namespace ml_task::test {

TEST_CASE("code: a tar header has each field where POSIX puts it") {
  std::string expected(512, '\0');
  const auto put = [&](std::size_t offset, std::string_view text) {
    expected.replace(offset, text.size(), text);
  };
  put(0, "a/\xC3\xA9");
  put(100, "0000755");
  put(108, "0000000");
  put(116, "0000000");
  put(124, "00000000012");
  put(136, "07033241600");  // 2000-01-01
  put(148, "        ");
  put(156, "0");
  put(257, "ustar");
  put(263, "00");
  unsigned long sum = 0;
  for (const unsigned char byte : expected) {
    sum += byte;
  }

  std::string header = tar_header({.path = "a/\xC3\xA9", .mode = 0755, .size = 10});
  CHECK(std::stoul(header.substr(148, 7), nullptr, 8) == sum);
  CHECK(header[155] == '\0');
  CHECK(header.replace(148, 8, 8, ' ') == expected);

  CHECK(tar_header({.path = "a", .kind = CodeEntry::Kind::Folder})[156] == '5');
  CHECK(tar_header({.path = "a", .kind = CodeEntry::Kind::Link, .target = "b"}).substr(156, 2) ==
        "2b");
}

TEST_CASE("code: a value that does not fit its tar field goes into an extended header") {
  struct Row {
    CodeEntry entry;
    std::string record;
  };
  const auto name = [](std::size_t size) { return std::string(size, 'n'); };
  constexpr std::uint64_t eight_gib = std::uint64_t{8} << 30U;
  CHECK(tar_header({.path = name(100), .size = eight_gib - 1, .target = name(100)}).size() == 512);
  // A record's length counts its own digits, so it jumps from 999 to 1001.
  for (const Row& row : std::vector<Row>{
           {{.path = name(101)}, "111 path=" + name(101) + "\n"},
           {{.path = name(989)}, "999 path=" + name(989) + "\n"},
           {{.path = name(990)}, "1001 path=" + name(990) + "\n"},
           {{.path = "a", .target = name(101)}, "115 linkpath=" + name(101) + "\n"},
           {{.path = "a", .size = eight_gib}, "19 size=8589934592\n"},
       }) {
    const std::string header = tar_header(row.entry);
    CHECK(header[156] == 'x');
    CHECK(std::stoul(header.substr(124, 11), nullptr, 8) == row.record.size());
    CHECK(header.substr(512, row.record.size()) == row.record);
    CHECK(header.size() == (row.record.size() > 512 ? 2048 : 1536));
    CHECK(is_expected_header(header, row.entry));
    CHECK_FALSE(is_expected_header(header, {.path = "other"}));
  }
}

TEST_CASE("code: an archive is refused if a file changes after it was hashed") {
  User user;
  const Snapshot snapshot = take_snapshot(user.write("log", "abc"), {});
  const std::string tar =
      tar_header(snapshot.entries.at(0)) + "abc" + std::string(509 + 1024, '\0');
  const std::string hash = archive_hash(snapshot);
  CHECK(hash == sha256_hex(tar));
  const auto archived = [&] {
    std::string bytes;
    GzipReader gunzip([&](std::string_view piece) { bytes += piece; });
    write_archive(
        snapshot, hash, [&](std::string_view piece) { gunzip.write(piece); }, [](std::uint64_t) {});
    return bytes;
  };
  user.write("log", "abc, and more");
  CHECK(archived() == tar);
  user.write("log", "abd");
  CHECK_THROWS_WITH_AS(archived(), "a file changed while the code was being read", Error);
  user.write("log", "ab");
  CHECK_THROWS_WITH_AS(archived(), "`log` changed while the code was being read", Error);
}

}  // namespace ml_task::test
