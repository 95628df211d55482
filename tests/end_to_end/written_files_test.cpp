// A rewritten file keeps its owner, mode and links, and a new one follows the umask.

#include <sys/xattr.h>
#include <unistd.h>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

std::string file_with_a_slip() {
  return task_running("true", "Priorty: 6");
}

bool is_root_or_skip() {
  if (geteuid() != 0) {
    skip("root, to give files to another user");
  }
  return geteuid() == 0;
}

/// What the script prints, without its last line break. It must succeed.
std::string output_of(User& user, const std::string& script) {
  const Result result = user.shell(script);
  CHECK_EXIT(result, 0);
  return std::string(trim(result.out));
}

}  // namespace

TEST_CASE("a rewritten file keeps its links and mode") {
  User user;
  user.write("task.yaml", file_with_a_slip());
  CHECK(output_of(user, R"(chmod 640 task.yaml; ln task.yaml hard; ln -s task.yaml soft
      ml_task validate --fix soft >&2; stat -c '%h %a' task.yaml; readlink soft; ls)") ==
        "2 640\ntask.yaml\nhard\nsoft\ntask.yaml");
  CHECK(user.read("hard") == task_running("true", "Priority: 6"));

  user.write("task.yaml", std::string(5000, '#'));
  CHECK_EXIT(user.shell("ml_task template --path hard; ml_task template | cmp - task.yaml"), 0);
  CHECK(output_of(user, "stat -c %a hard.bak") == "640");

  CHECK(output_of(user,
                  "ln -s new dangling; ml_task template --path dangling >&2; readlink dangling") ==
        "new");
  CHECK_HAS(user.read("new"), "TaskName");
}

TEST_CASE("a rewritten file keeps its extended attributes") {
  User user;
  const std::string path = user.write("task.yaml", file_with_a_slip());
  if (setxattr(path.c_str(), "user.note", "kept", 4, 0) != 0) {
    skip("a temporary folder with extended attributes");
    return;
  }
  CHECK_EXIT(user.run({"validate", "--fix", path}), 0);
  CHECK_HAS(user.read("task.yaml"), "Priority");
  CHECK(getxattr(path.c_str(), "user.note", nullptr, 0) == 4);
}

TEST_CASE("a linked file that cannot grow is left whole") {
  User user;
  std::string text = file_with_a_slip();
  text.resize(1024, '#');
  user.write("task.yaml", text);
  const Result result = user.shell("ln task.yaml hard; ulimit -f 1; ml_task validate --fix hard");
  CHECK_EXIT(result, 1);
  CHECK_HAS(result.err, "cannot write hard");
  CHECK(user.read("task.yaml") == text);
}

TEST_CASE("a rewritten file keeps its owner and group") {
  if (!is_root_or_skip()) {
    return;
  }
  User user;
  user.write("task.yaml", file_with_a_slip());
  CHECK(output_of(user, R"(chown 4001:4002 task.yaml; chmod 664 task.yaml
      ml_task validate --fix task.yaml >&2; stat -c '%u:%g %a' task.yaml)") == "4001:4002 664");

  // A colleague of the same group may write the file, but could not give a new one to its owner.
  user.write("task.yaml", file_with_a_slip());
  CHECK(output_of(user, R"(chmod 777 .. .; cp -L ../bin/ml_task copy; chmod 755 copy
      setpriv --reuid 4003 --regid 4003 --groups 4002 ./copy validate --fix task.yaml >&2
      stat -c '%u:%g %a' task.yaml)") == "4001:4002 664");
  CHECK_HAS(user.read("task.yaml"), "Priority");
}

TEST_CASE("the keys file stays private and its folder's owner's") {
  if (!is_root_or_skip()) {
    return;
  }
  User user;
  const MockServer server(user);
  user.write(".volc/credentials", "");
  const std::string configure = R"(
      ml_task configure --ak $VOLC_ACCESSKEY --sk $VOLC_SECRETKEY --region cn-beijing >&2
      stat -c '%u %a' .volc/credentials)";
  CHECK(output_of(user, "chown 4001 .volc/*; chmod 644 .volc/*" + configure) == "0 600");
  CHECK(output_of(user, "chown -R 4001 .volc" + configure) == "4001 600");
}

TEST_CASE("a new file follows the umask unless it may hold a secret") {
  User user;
  const MockServer server(user, quick_tasks);
  user.environment["PLAIN"] = user.submit(task_running("true")).task_id();
  user.environment["TOKEN"] =
      user.submit(task_running("true", "Envs: [{Name: HF_TOKEN, Value: hf_made0up0value}]"))
          .task_id();
  for (const auto& [umask, mode] : {std::pair("002", "664"), {"027", "640"}}) {
    user.environment["MASK"] = umask;
    CHECK(output_of(user, R"(umask $MASK; mkdir $MASK; cd $MASK
        { ml_task template --path new.yaml; ml_task export $PLAIN; ml_task queue options gpu --save q.json; } >&2
        stat -c %a * | sort -u)") == mode);
  }
  CHECK(output_of(user, "umask 000; stat -c %a $(ml_task export $TOKEN)") == "600");
}

TEST_CASE("downloads and a project's new folders follow the umask") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  user.write("project/job.py", "print('hello')");
  CHECK(output_of(user, R"(umask 027; cd project
      id=$(ml_task run job.py --save saved --detach)
      { ml_task wait $id; ml_task logs $id --download logs; ml_task fetch $id --to out
        ml_task export $id --code; ml_task manual man; } >&2
      stat -c %a .ml_task .ml_task/runs logs out ${id}_code man | sort -u
      stat -c %a .ml_task/runs/* logs/* man/* | sort -u)") == "750\n640");
}

}  // namespace ml_task::test
