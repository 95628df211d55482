#include "tests/support/user.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "util/interrupt.hpp"
#include "util/process.hpp"
#include "util/random.hpp"

namespace ml_task::test {

Json Result::json() const {
  const std::optional<Json> parsed = parse_json(out);
  REQUIRE_MESSAGE(parsed.has_value(), "not JSON: " << out << err);
  return *parsed;
}

std::string Result::task_id() const {
  const std::string start = "创建任务成功,task_id=";
  REQUIRE_MESSAGE(out.starts_with(start), out << err);
  return out.substr(start.size(), out.find('\n') - start.size());
}

Process::~Process() {
  if (pid_ > 0) {
    kill(-pid_, SIGKILL);
    wait_for_exit(pid_);
  }
}

std::string Process::out() const {
  return read_file(output_.string() + ".out").value_or("");
}

std::string Process::err() const {
  return read_file(output_.string() + ".err").value_or("");
}

Result Process::wait() {
  int status = 0;
  rusage usage{};
  wait4(std::exchange(pid_, 0), &status, 0, &usage);
  Result result{shell_status(status), out(), err(), usage.ru_maxrss * 1024};
  if (contains(result.err, "Sanitizer") || contains(result.err, "runtime error:")) {
    FAIL(result.err);
  }
  return result;
}

Result Process::kill_and_wait(int signal) {
  kill(pid_, signal);
  return wait();
}

User::User()
    : root_(std::filesystem::temp_directory_path() / ("ml_task-test-" + random_word(10))),
      home_(root_ / "home") {
  make_directories(home_);
  make_directories(root_ / "bin");
  std::filesystem::create_symlink(binary_path(), root_ / "bin/ml_task");
  environment = {
      {"HOME", home_},
      {"USER", "tester"},
      {"TZ", "UTC"},
      {"PATH",
       fmt::format("{}/bin:{}", root_.native(),
                   find_variable(process_environment(), "PATH").value_or("/usr/bin:/bin"))}};
  for (const char* const proxy : {"http_proxy", "https_proxy"}) {
    environment[proxy] = "http://127.0.0.1:1";
  }
  environment["no_proxy"] = "127.0.0.1";
}

User::~User() {
  std::error_code failure;
  for (int attempt = 0; attempt < 20 && path_exists(root_); ++attempt) {
    std::filesystem::remove_all(root_, failure);  // a server may be writing still
  }
}

std::string User::write(const std::string& name, std::string_view content) {
  const Path path = home_ / name;
  make_directories(path.parent_path());
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), content, name);
  return path;
}

std::string User::read(const std::string& name) const {
  return read_file(home_ / name).value_or("");
}

Result User::run(const Strings& arguments, const std::string& input) {
  return start(arguments, input).wait();
}

Process User::start(Strings arguments, const std::string& input) {
  arguments.insert(arguments.begin(), binary_path());
  return start_program(std::move(arguments), input);
}

Result User::shell(const std::string& script, const Strings& arguments) {
  return start_program(Strings{"bash", "-euc", script, "test"} + arguments).wait();
}

Process User::start_program(Strings arguments, const std::string& input) {
  const std::string output = root_ / std::to_string(++processes_);
  arguments.front() =
      find_program(arguments.front(), process_environment()).value_or(arguments.front());
  const Descriptor in = open_file(write(output + ".in", input), O_RDONLY);
  const Descriptor out = open_file(output + ".out", O_WRONLY | O_CREAT);
  const Descriptor err = open_file(output + ".err", O_WRONLY | O_CREAT);
  return {
      start_process({std::move(arguments), environment, home_, {in.get(), out.get(), err.get()}}),
      output};
}

Result User::submit(const std::string& task, const Strings& options) {
  write("task.yaml", task);
  return run(Strings{"submit", "-c", "task.yaml"} + options);
}

Json User::field(const std::string& id, const std::string& name) {
  return run({"get", id, "-o", "json", "--format", name}).json().at(0).at(name);
}

void User::await_status(const std::string& id, const std::string& status) {
  eventually(fmt::format("{} is {}", id, status), [&] { return field(id, "Status") == status; });
}

Strings User::task_ids() {
  Strings ids;
  for (const Json& job : run({"list", "--all", "-o", "json", "--format", "Id"}).json()) {
    ids.push_back(job["Id"]);
  }
  std::ranges::reverse(ids);
  return ids;
}

void eventually(const std::string& what, const std::function<bool()>& condition) {
  const Time give_up = now() + std::chrono::seconds(60);
  while (!condition()) {
    if (now() > give_up) {
      FAIL("gave up waiting until " << what);
    }
    pause_for(Duration(20));
  }
}

Strings operator+(Strings left, const Strings& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace ml_task::test
