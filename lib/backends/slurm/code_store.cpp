#include <fmt/core.h>

#include "backends/slurm/services.hpp"
#include "backends/slurm/task_folder.hpp"
#include "util/random.hpp"

namespace ml_task::slurm {
namespace {

class SlurmCodeStore final : public CodeStore {
 public:
  explicit SlurmCodeStore(LoginNode& login) : login_(login) {}

  [[nodiscard]] std::string locate(const std::string& hash) const override {
    return code_location(hash);
  }
  [[nodiscard]] bool is_location(const std::string& code_path) const override {
    return code_hash_at(code_path).has_value();
  }
  [[nodiscard]] std::optional<std::string> hash_at(const std::string& location) const override {
    return code_hash_at(location);
  }

  bool has(const std::string& location) override {
    return login_.run("test -s " + path_of(location)).status == 0;
  }

  /// The archive gets its name in a second step, after its size is checked, because a cut
  /// connection looks the same as the end of the input.
  void put(const std::string& location,
           const std::function<void(const ByteSink&)>& produce) override {
    const std::string unfinished = fmt::format("code/{}.part", random_word(12));
    std::uint64_t size = 0;
    const auto produce_and_count = [&](const ByteSink& sink) {
      produce([&](std::string_view bytes) {
        size += bytes.size();
        sink(bytes);
      });
    };
    const Answer sent = login_.feed(
        "mkdir -p code && find code -name '*.part' -mtime +1 -delete; cat >" + unfinished,
        produce_and_count);
    sent.check("store the code");
    const Answer named =
        login_.run(fmt::format("[[ $(stat -c %s {0}) == {1} ]] && mv {0} {2} || test -s {2}",
                               unfinished, size, path_of(location)));
    named.check("store the whole of the code");
  }

  void get(const std::string& location, const ByteSink& sink) override {
    for (std::size_t block = 0; true; ++block) {
      const Answer answer = login_.run(
          fmt::format("dd if={} bs=8M skip={} count=1 iflag=fullblock", path_of(location), block));
      if (answer.require("read the task's code").empty()) {
        return;
      }
      sink(answer.output);
    }
  }

 private:
  static std::string path_of(const std::string& location) {
    return archive_path(code_hash_at(location).value());
  }

  LoginNode& login_;
};

}  // namespace

std::unique_ptr<CodeStore> make_code_store(LoginNode& login) {
  return std::make_unique<SlurmCodeStore>(login);
}

}  // namespace ml_task::slurm
