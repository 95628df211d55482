#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "code/archive.hpp"
#include "code/tar_header.hpp"
#include "util/digest.hpp"
#include "util/error.hpp"

namespace ml_task {
namespace {

constexpr std::uint64_t largest_extension = std::uint64_t{1} << 16U;

/// Links are made last, when every file and folder is in place. So no path can pass through one,
/// and one that stands where a folder is needed cannot be made.
class TarReader {
 public:
  explicit TarReader(Path folder) : folder_(std::move(folder)) {}

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::uint64_t wanted =
          content_left_ > 0 ? content_left_
                            : (padding_left_ > 0 ? padding_left_ : tar_block - block_.size());
      const std::string_view piece = bytes.substr(0, wanted);
      bytes.remove_prefix(piece.size());
      if (content_left_ > 0) {
        file_.is_open() ? write_all(file_.get(), piece, "the code")
                        : static_cast<void>(extension_ += piece);
        content_left_ -= piece.size();
      } else if (padding_left_ > 0) {
        padding_left_ -= piece.size();
      } else if (block_ += piece; block_.size() == tar_block) {
        start_record(parse_tar_block(std::exchange(block_, {})));
      }
    }
  }

  void finish() {
    for (const CodeEntry& link : links_) {
      if (symlink(link.target.c_str(), (folder_ / link.path).c_str()) != 0) {
        throw errno_error("create the link " + link.path);
      }
    }
    for (auto folder = folders_.rbegin(); folder != folders_.rend(); ++folder) {
      chmod((folder_ / folder->path).c_str(), folder->mode);
    }
  }

 private:
  void start_record(std::optional<TarRecord> record) {
    file_ = {};
    if (!record) {
      return;
    }
    CodeEntry& entry = record->entry;
    apply_extension(std::exchange(extension_, {}), entry);
    content_left_ = entry.size;
    padding_left_ = tar_padding(entry.size);
    if ((record->is_extension || entry.kind != CodeEntry::Kind::File) &&
        entry.size > largest_extension) {
      throw Error(ErrorKind::Other, "the archive is damaged");
    }
    if (!record->is_extension) {
      create(entry);
    }
  }

  void create(const CodeEntry& entry) {
    if (entry.path.empty() || entry.path.starts_with('/') ||
        contains('/' + entry.path + '/', "/../") || contains(entry.path, {"\0", 1})) {
      throw Error(ErrorKind::Other,
                  fmt::format("the archive holds `{}`, which is outside its folder", entry.path));
    }
    const Path path = folder_ / entry.path;
    make_directories(entry.kind == CodeEntry::Kind::Folder ? path : path.parent_path());
    if (entry.kind == CodeEntry::Kind::File) {
      file_ = open_file(path, O_WRONLY | O_CREAT | O_EXCL);
      fchmod(file_.get(), entry.mode);
    } else {
      (entry.kind == CodeEntry::Kind::Link ? links_ : folders_).push_back(entry);
    }
  }

  Path folder_;
  std::string block_;
  std::string extension_;
  Descriptor file_;
  std::uint64_t content_left_ = 0;
  std::uint64_t padding_left_ = 0;
  std::vector<CodeEntry> links_;
  std::vector<CodeEntry> folders_;
};

}  // namespace

void unpack_archive(const std::function<void(const ByteSink&)>& fetch, const std::string& hash,
                    const Path& folder) {
  Sha256 digest;
  TarReader tar(folder);
  GzipReader gzip([&](std::string_view bytes) {
    digest.add(bytes);
    tar.write(bytes);
  });
  fetch([&](std::string_view bytes) { gzip.write(bytes); });
  if (digest.finish_hex() != hash) {
    throw Error(ErrorKind::Other,
                "the archive is not the code that was uploaded: its hash differs");
  }
  tar.finish();
}

}  // namespace ml_task
