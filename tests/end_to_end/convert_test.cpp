#include <fmt/core.h>

#include <random>
#include <regex>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

constexpr const char* old_file = R"(# 旧文件
TaskName: old
Entrypoint: python train.py
ImageUrl: python:3.10
ResourceQueueName: gpu
TaskRoleSpecs:
    - RoleName: "worker"
      Flavor: "ml.pni2.7xlarge"   # two cards
      RoleReplicas: 1
)";

/// Without the lines that give a role's size.
std::string other_lines(const std::string& text) {
  static const std::regex size(R"(^[ \t-]*(Flavor|ResourceSpec|Family|CPU|Memory|GPUNum) *:)");
  Strings lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return std::regex_search(line, size); });
  return join(lines, "\n");
}

Json roles_of(User& user, const std::string& file) {
  return user.run({"validate", "-o", "json", file}).json()[0]["Task"]["TaskRoleSpecs"];
}

}  // namespace

TEST_CASE("convert shows a diff and then changes only the flavor's lines") {
  for (const char* const line_end : {"\n", "\r\n"}) {
    User user;
    const MockServer server(user);
    const std::string before = "\xEF\xBB\xBF" + replace_all(old_file, "\n", line_end);
    user.write("task.yaml", before);
    const Result shown = user.run({"convert", "task.yaml"});
    CHECK_EXIT(shown, 0);
    CHECK_HAS(shown.out, "-      Flavor: \"ml.pni2.7xlarge\"   # two cards");
    CHECK_HAS(shown.err, "loses 2 cores and 22 GiB");
    CHECK_EXIT(user.run({"convert", "--check", "task.yaml"}), 3);
    CHECK(user.read("task.yaml") == before);

    CHECK_EXIT(user.run({"convert", "--write", "task.yaml"}), 0);
    const std::string after = user.read("task.yaml");
    CHECK_HAS(after, fmt::format("      Flavor: \"custom\"   # two cards{0}      ResourceSpec:{0}",
                                 line_end));
    CHECK(other_lines(after) == other_lines(before));
    CHECK_EXIT(user.run({"convert", "--check", "task.yaml"}), 0);
    CHECK_EXIT(user.run({"convert", "--write", "--to", "flavor", "task.yaml"}), 0);
    CHECK(user.read("task.yaml") == before);
  }
}

TEST_CASE("convert leaves alone what it cannot or must not convert") {
  User user;
  const MockServer server(user);
  const std::string is_private = task_file("ml.pni2.3xlarge", "gpu", "AccessType: Private");
  user.write("private.yaml", is_private);
  user.write("broken.yaml", "TaskName: [");
  user.write("flow.yaml", task_file("ml.pni2.3xlarge", "gpu"));
  const Result result =
      user.run({"convert", "--write", "private.yaml", "broken.yaml", "flow.yaml"});
  CHECK_EXIT(result, 2);
  CHECK_HAS(result.err, "private.yaml is skipped");
  CHECK(user.read("private.yaml") == is_private);
  CHECK(roles_of(user, "flow.yaml")[0]["ResourceSpec"]["CPU"] == 13);

  User outsider;
  const MockServer other(outsider, "Allowlisted: false");
  CHECK_EXIT(outsider.run({"convert", "--write", outsider.write("task.yaml", old_file)}), 3);
  CHECK(outsider.read("task.yaml") == old_file);
}

TEST_CASE("a conversion never grows a request or changes its GPU count") {
  std::mt19937 random(7);
  int converted = 0;
  for (int round = 0; round < rounds(3, 40); ++round) {
    struct Size {
      std::size_t cpu, memory, gpus;
    };
    const auto any_size = [&] {
      return Size{20 + random() % 30, 100 + random() % 200, random() % 3};
    };
    const auto text_of = [](const Size& size) {
      return fmt::format("Family: ml.x, CPU: {}, Memory: {}, GPUNum: {}, GpuType: X", size.cpu,
                         size.memory, size.gpus);
    };
    std::string scenario =
        "Queues:\n- Id: q-1\n  Name: q\n  Quota: {CPU: 99, Memory: 999, GPUs: {X: 8}}\n  Offers:\n";
    for (int i = 0; i < 15; ++i) {
      scenario += fmt::format("  - {{{}}}\n", text_of(any_size()));
    }
    scenario += "Flavors:\n";
    std::vector<Size> flavors;
    for (int i = 0; i < 12; ++i) {
      scenario += fmt::format("- {{Id: ml.x.{}xlarge, {}}}\n", i,
                              text_of(flavors.emplace_back(any_size())));
    }
    User user;
    const MockServer server(user, scenario);
    for (std::size_t i = 0; i < flavors.size(); ++i) {
      user.write("task.yaml", task_file(fmt::format("ml.x.{}xlarge", i), "q"));
      CHECK_EXIT(user.run({"convert", "--write", "task.yaml"}), 0);
      if (const Json role = roles_of(user, "task.yaml")[0]; role.contains("ResourceSpec")) {
        CHECK(role["ResourceSpec"]["CPU"] <= flavors[i].cpu);
        CHECK(role["ResourceSpec"]["Memory"] <= flavors[i].memory);
        CHECK(role["ResourceSpec"].value("GPUNum", 0U) == flavors[i].gpus);
        CHECK_EXIT(user.run({"validate", "--online", "task.yaml"}), 0);
        ++converted;
      }
    }
  }
  CHECK(converted > affordable(10));
}

TEST_CASE("convert --write leaves all other bytes of real files alone") {
  const std::optional<Path> folder = shared_file_or_skip("data/tasks");
  if (!folder) {
    return;
  }
  User user;
  const MockServer plain(user);
  // A queue that offers nine tenths of every flavor.
  std::string scenario = "Queues:\n- Id: q-1\n  Name: any\n  Offers:\n";
  for (const Json& flavor : user.run({"flavors", "-o", "json"}).json()) {
    scenario += fmt::format("  - {{Family: {}, CPU: {:.1f}, Memory: {:.1f}, GPUNum: {}}}\n",
                            flavor["Family"].get<std::string>(), flavor["CPU"].get<double>() * 0.9,
                            flavor["Memory"].get<double>() * 0.9, flavor["GPUNum"].get<int>());
  }
  User converter;
  const MockServer server(converter, scenario);
  int changed = 0;
  for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
    if (entry.path().extension() == ".yaml") {
      INFO(entry.path().native());
      const std::string before = *read_file(entry.path());
      const Strings command{"convert", "--write", "--queue", "any",
                            converter.write("task.yaml", before)};
      converter.run(command);
      const std::string after = converter.read("task.yaml");
      CHECK(trim(other_lines(after)) == trim(other_lines(before)));
      converter.run(command);
      CHECK(converter.read("task.yaml") == after);
      changed += after == before ? 0 : 1;
    }
  }
  CHECK(changed >= 8);
}

}  // namespace ml_task::test
