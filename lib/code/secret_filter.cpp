#include "code/secret_filter.hpp"

#include <fmt/core.h>

namespace ml_task {

// Files are told apart by their inodes, so it does not matter how a path is spelled.
SecretFilter::SecretFilter(const SnapshotOptions& options)
    : options_(options), task_file_name_(options.task_file.filename()) {
  for (const Path& file : options.env_files) {
    struct stat facts{};
    if (stat(file.c_str(), &facts) == 0) {
      env_files_.emplace(facts.st_dev, facts.st_ino);
    }
    if (lstat(file.c_str(), &facts) == 0) {
      env_files_.emplace(facts.st_dev, facts.st_ino);
    }
  }
}

bool SecretFilter::admits(const Path& base, const std::string& path, const struct stat& facts,
                          bool is_ignored_by_git) {
  if (options_.selection == Selection::Version1) {
    return true;
  }
  if (env_files_.contains({facts.st_dev, facts.st_ino})) {
    return false;
  }
  if (!S_ISREG(facts.st_mode) || !options_.find_secret) {
    return true;
  }
  const bool is_task_file = !task_file_name_.empty() && path.ends_with(task_file_name_);
  const std::optional<std::string> secret = options_.find_secret(base, path, is_task_file);
  if (!secret) {
    return true;
  }
  std::string description = fmt::format("`{}` ({})", path, *secret);
  if (is_ignored_by_git) {
    withheld_.push_back(std::move(description));
    return false;
  }
  uploaded_.push_back(std::move(description));
  return true;
}

std::vector<CodedWarning> SecretFilter::coded_warnings() const {
  std::vector<CodedWarning> coded_warnings;
  if (!uploaded_.empty()) {
    coded_warnings.push_back(
        {"code-holds-secret",
         "whoever can read the uploaded code can read " + join_first_few(uploaded_),
         "list each in `.mltaskignore`, and pass secrets with `--secret-env` or `--env-file`"});
  }
  if (!withheld_.empty()) {
    coded_warnings.push_back(
        {"code-secret-left-out",
         "the upload leaves out what git tracks but is told to ignore, if it holds a secret: " +
             join_first_few(withheld_),
         "list each in `.mltaskignore`: as `NAME` to leave it out quietly, or as `!NAME` to upload "
         "it"});
  }
  return coded_warnings;
}

}  // namespace ml_task
