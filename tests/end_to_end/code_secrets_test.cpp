// Files of secrets stay out of an upload, or are named.

#include "tests/support/uploader.hpp"

namespace ml_task::test {

TEST_CASE("an env file stays out of the upload however its path is spelled") {
  Uploader user;
  user.write("project/conf/vars", "TOKEN=hunter2\n");
  CHECK_EXIT(user.shell("ln -s project linked; ln -s project/conf/vars outside"), 0);
  CHECK(user.files() == "conf/vars train.py");
  for (const std::string& path :
       Strings{"project/conf/vars", "./project//conf/../conf/vars", "linked/conf/vars", "outside",
               user.home() / "project/conf/vars"}) {
    INFO(path);
    CHECK(user.files_of({"submit", "task.yaml", "--env-file", path}) == "train.py");
    CHECK(user.files_of({"run", "project/train.py", "--project", "project", "--image", "python:3",
                         "--queue", "cpu", "--env-file", path}) == "train.py");
  }
  CHECK(user.files_of({"submit", "task.yaml", "--cp", "project", "--env-file", "outside"}) ==
        "project/train.py");
  CHECK(user.files_of_task(
            user.shell("ml_task submit task.yaml --env-file - <outside").task_id()) == "train.py");

  CHECK_EXIT(user.shell("ln -s conf/vars project/alias"), 0);
  CHECK(user.files_of({"submit", "task.yaml", "--env-file", "project/alias"}) == "train.py");
  CHECK(user.files_of({"submit", "task.yaml", "-L", "--env-file", "outside"}) == "train.py");
}

TEST_CASE("every command that takes an env file leaves it out") {
  Uploader user;
  user.write("project/.env", "TOKEN=hunter2\n");
  user.write("job.sh", "#!/bin/bash\n#SBATCH -p cpu\ntrue\n");
  const std::string first = user.submit(task_running("echo $a")).task_id();
  for (const Strings& command :
       std::vector<Strings>{{"submit", "task.yaml"},
                            {"rerun", first},
                            {"sbatch", "job.sh", "--image", "python:3"},
                            {"sweep", "run", "-c", "task.yaml", "--name", "s", "--param", "a=1"}}) {
    INFO(command.front());
    const Result result =
        user.run(command + Strings{"--cp", "project/", "--env-file", "project/.env"});
    CHECK_EXIT(result, 0);
    CHECK_LACKS(result.err, "`.env`");
    CHECK(user.files_of_task(user.task_ids().back()) == "train.py");
  }
}

TEST_CASE("an upload names the secrets that it holds") {
  Uploader user;
  user.write("project/.env.example", "TOKEN=\n");
  CHECK_LACKS(user.run({"submit", "task.yaml"}).err, "warning");

  user.write("project/.env", "TOKEN=hunter2\n");
  user.write("project/job.json",
             task_running("echo $a",
                          "UserCodePath: project/\n"
                          "Envs: [{Name: A, Value: hunter2, IsPrivate: true}]"));
  for (const Strings& command : std::vector<Strings>{
           {"submit", "project/job.json"},
           {"sweep", "run", "-c", "project/job.json", "--name", "s", "--param", "a=1,2"}}) {
    const Result result = user.run(command);
    CHECK_EXIT(result, 0);
    CHECK_HAS(result.err,
              "can read `.env` (a file of private variables), `job.json` (a task file with "
              "private values)");
    CHECK_LACKS(result.err, "hunter2");
  }
  CHECK_HAS(user.run({"upload", "project/"}).err, "can read `.env`");
}

TEST_CASE("the warning about secrets in an upload does not fail --strict") {
  Uploader user;
  user.write("project/.env", "TOKEN=hunter2\n");
  const Result result = user.run({"validate", "--online", "--strict", "task.yaml"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.err, "[code-holds-secret]");
}

TEST_CASE("a secret that git tracks but is told to ignore stays out and is named") {
  if (!has_program_or_skip("git")) {
    return;
  }
  Uploader user;
  user.write("project/.env", "TOKEN=hunter2\n");
  CHECK_EXIT(user.shell("cd project; git init -q; git add .; echo '.*' >.gitignore"), 0);
  CHECK(user.files() == "train.py");
  CHECK_HAS(user.run({"submit", "task.yaml"}).err, "if it holds a secret: `.env`");
  user.write("project/.mltaskignore", "!.env\n");
  CHECK(user.files() == ".env train.py");
}

}  // namespace ml_task::test
