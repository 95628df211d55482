#include <fmt/core.h>

#include <random>
#include <set>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

struct Coder : User {
  explicit Coder(const std::string& scenario = "", const Strings& options = {})
      : server(*this, scenario, options) {
    write("project/train.py", "print(1)\n");
  }

  /// What would be uploaded, folders included.
  std::string paths(const std::string& code_path, const Strings& options = {}) {
    return join(
        run(Strings{"upload", code_path, "--dry-run", "-o", "json"} + options).json()["Paths"],
        " ");
  }
  std::string upload() { return std::string(trim(run({"upload", "project/"}).out)); }
  /// The server's own file for an upload.
  [[nodiscard]] static std::string stored(const std::string& location) {
    return "mock/state/storage/Tos/" + location.substr(std::string_view("tos://").size());
  }

  MockServer server;
};

constexpr const char* make_odd_tree = R"sh(
  cd project; long=$(printf '长%.0s' {1..70})
  mkdir -p empty "$long/$long" private; echo text >"$long/$long/a b'c.txt"; : >nothing
  printf '#!/bin/sh\necho ran\n' >run.sh; chmod 755 run.sh; chmod 600 train.py; chmod 750 private; chmod 644 nothing
  ln -s "$long/$long/a b'c.txt" link)sh";
constexpr const char* describe_tree =
    "find . -mindepth 1 -printf '%p %y %m %l\\n' -type f -exec md5sum {} \\; | LC_ALL=C sort";

/// A small tree and its ignore files, in names and patterns that are likely to meet.
void write_random_repository(User& user, const std::string& root, int seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  Strings folders{root + '/'};
  for (int i = 0; i < 8; ++i) {
    folders.push_back(one_of(folders) + one_of({"a", "b", "src", "a b", "数据"}) + '/');
  }
  for (int i = 0; i < 40; ++i) {
    user.write(
        one_of(folders) + one_of({"x.py", "y.log", "ab", "#c", "!d", "e ", ".f", "[g]", "X.PY"}),
        "");
  }
  for (int file = 0; file < 4; ++file) {
    std::string patterns;
    for (int line = 0; line < 4; ++line) {
      patterns += one_of({"", "", "!"}) +
                  one_of({"", "", "", "/", "**/", "a/", "*/", "a/**/", "/src/", "**/b/"}) +
                  one_of({"a",    "b",  "src",  "a b",  "数*", "*.py",  "*.log",
                          "x.py", "*",  "**",   "a?",   "a*",  "[a-b]", "[!x].*",
                          "\\#c", "#c", "\\!d", "e\\ ", ".*",  "\\[g]", "[[:upper:]]*"}) +
                  one_of({"", "", "", "", "/", "/**", "/*", "  "}) + one_of({"\n", "\n", "\r\n"});
    }
    user.write(file == 0 ? root + "/.git/info/exclude" : one_of(folders) + ".gitignore", patterns);
  }
}

}  // namespace

TEST_CASE("a task runs from its code as it was at the submit") {
  Coder user("", {"--execute"});
  CHECK_EXIT(user.shell(make_odd_tree), 0);
  const std::string tree = user.shell(fmt::format("cd project; {}", describe_tree)).out;
  const std::string id =
      user
          .submit(task_running(
              fmt::format(
                  "until [ -e ~/go ]; do sleep 0.02; done; cd $ML_TASK_CODE_DIR; ./run.sh; {}",
                  describe_tree),
              "UserCodePath: project/"))
          .task_id();
  CHECK_EXIT(user.shell("rm -r project; touch go"), 0);
  CHECK(user.run({"logs", "-f", id}).out == "ran\n" + tree);

  CHECK_EXIT(user.run({"export", id, "--code"}), 0);
  CHECK(user.shell(fmt::format("cd {}_code; {}", id, describe_tree)).out == tree);
  CHECK_HAS(user.read(id + ".yaml"), "Entrypoint: \"until ");
  CHECK_LACKS(user.read(id + ".yaml"), "ml_task_code");
  CHECK_HAS(user.run({"submit", "-c", id + ".yaml"}).err, "not uploaded again");
  CHECK_HAS(user.run({"export", id, "--code"}).err, "exists already");
}

TEST_CASE("on this machine the code is where the task asks or else in its current folder") {
  User user;
  user.write("project/a.txt", "found\n");
  const auto output = [&](const char* command) {
    return user
        .submit(
            task_running(command, "UserCodePath: project\nRemoteMountCodePath: /ml_task-test/code"),
            {"-p", "local", "--follow"})
        .out;
  };
  CHECK(output("cat project/a.txt").ends_with("\nfound\n"));
  if (user.shell("bwrap --dev-bind / / true").status != 0) {
    skip("a working bubblewrap");
    return;
  }
  CHECK(output("cat /ml_task-test/code/project/a.txt").ends_with("\nfound\n"));
  CHECK_EXIT(
      user.shell(
          "mkdir few; for name in bash tar gzip mkdir cat; do ln -s $(command -v $name) few; done"),
      0);
  user.environment["PATH"] = user.home() / "few";
  CHECK(
      output("cat project/a.txt $ML_TASK_CODE_DIR/project/a.txt").ends_with("\n\nfound\nfound\n"));
  CHECK_FALSE(path_exists("/ml_task-test"));
}

TEST_CASE("a trailing slash takes a folder's contents and a file goes alone") {
  Coder user;
  CHECK(user.paths("project/") == "train.py");
  CHECK(user.paths("project/.") == "train.py");
  CHECK(user.paths("project") == "project/ project/train.py");
  CHECK(user.paths("~/project/train.py") == "train.py");
  const Result absent = user.submit(task_running("true", "UserCodePath: absent/"));
  CHECK(absent.status == 2);
  CHECK_HAS(absent.err, "taken from the current folder");
}

TEST_CASE("links are kept or copied as asked") {
  Coder user;
  user.write("shared/lib.py", "pass");
  CHECK_EXIT(
      user.shell("ln -s ../shared project/out; ln -s train.py project/in; mkfifo project/pipe"), 0);
  const std::string warnings = user.run({"upload", "project/"}).err;
  CHECK_HAS(warnings, "`out` is a link that leads out");
  CHECK_HAS(warnings, "`pipe` is a pipe");
  CHECK_LACKS(user.run({"upload", "project/", "--links"}).err, "`out`");
  CHECK(user.paths("project/") == "in out train.py");
  CHECK(user.paths("project/", {"--copy-links"}) == "in out/ out/lib.py train.py");
  CHECK_EXIT(user.shell("ln -s . project/loop"), 0);
  CHECK_HAS(user.run({"upload", "project/", "-L"}).err, "leads to a folder that it is in");
}

TEST_CASE("an archive is named by its content and uploaded once") {
  Coder user;
  CHECK_EXIT(user.shell("chmod 644 project/train.py"), 0);
  const std::string location = user.upload();
  CHECK(location ==
        "tos://ml-task-code/ml_task/code/v1/"
        "051681f710318141f82764bd543c227d094ac9ecfad55a1c759b40aeddf9dc9a/code.tar.gz");
  CHECK_HAS(location, user.shell("gunzip <$1 | sha256sum | cut -c-64 | tr -d '\\n'",
                                 {Coder::stored(location)})
                          .out);
  CHECK_EXIT(
      user.shell("mv project other; cp -r other project; touch -d 2001-01-01 project/train.py"), 0);
  CHECK(user.upload() == location);
  CHECK_EXIT(user.submit(task_running("true", "UserCodePath: project/")), 0);
  CHECK_EXIT(user.submit(task_running("true", "UserCodePath: " + location)), 0);
  CHECK(user.server.requests("PutObject").size() == 1);

  const std::string first_bytes = user.read(Coder::stored(location));
  CHECK_EXIT(user.run({"upload", "project/", "--local_diff", "off"}), 0);
  CHECK(user.server.requests("PutObject").size() == 2);
  CHECK(user.read(Coder::stored(location)) == first_bytes);
  user.write("project/train.py", "print(2)\n");
  CHECK(user.upload() != location);
  CHECK_HAS(
      user.submit(task_running("true", "UserCodePath: " + replace_all(location, "/v1/", "/v1/0")))
          .err,
      "[code-missing]");
}

TEST_CASE("the vendor's own snapshot is passed through") {
  Coder user;
  const std::string id =
      user.submit(task_running("true", "UserCodePath: tos://bucket/snapshot_1.manifest")).task_id();
  CHECK(user.server.creates().at(0)["RuntimeConfig"]["Code"].dump() ==
        R"({"SavedPath":"tos://bucket/snapshot_1.manifest","MountPath":"/root/code"})");
  CHECK_HAS(user.run({"export", id, "--code"}).err, "the vendor's tools");
}

TEST_CASE("what is ignored is what git ignores") {
  if (!has_program_or_skip("git")) {
    return;
  }
  User user;
  user.environment["ML_TASK_CODE_BUCKET"] = "bucket";
  for (int seed = 0; seed < rounds(150, 5000); ++seed) {
    INFO("seed " << seed);
    CHECK_EXIT(user.shell("rm -rf repository; git init -q --template= repository"), 0);
    write_random_repository(user, "repository", seed);
    // A folder that is named outright is uploaded even if it is ignored, which git would not list.
    const bool starts_lower = path_exists(user.home() / "repository/a") &&
                              user.shell("git -C repository check-ignore a").status == 1;
    const std::string root = starts_lower && seed % 2 == 0 ? "repository/a/" : "repository/";
    const Strings listed =
        split(user.shell("git -C $1 ls-files -z --others --exclude-standard", {root}).out, '\0');
    std::set<std::string> ours;
    const Json upload = user.run({"upload", root, "--dry-run", "-o", "json"}).json();
    for (const std::string path : upload["Paths"]) {
      if (!path.ends_with('/')) {
        ours.insert(path);
      }
    }
    const std::set<std::string> gits(listed.begin(), listed.end() - 1);
    INFO(user.shell("cd repository; find . -name exclude -o -name .gitignore | xargs -d '\\n' grep "
                    "-H ''")
             .out);
    REQUIRE(join({ours.begin(), ours.end()}, "|") == join({gits.begin(), gits.end()}, "|"));
  }
}

TEST_CASE("mltaskignore beats gitignore and an ignored folder is not walked") {
  Coder user;
  user.write("project/.gitignore", "*.bin\ndata/\n");
  user.write("project/.mltaskignore", "\uFEFF!weights.bin\r\nnotes.md\r\n.*\r\n");
  for (const char* const name : {"weights.bin", "other.bin", "notes.md", ".git/HEAD", "data/a"}) {
    user.write(std::string("project/") + name, "");
  }
  CHECK_EXIT(user.shell("ln -s nowhere project/data/broken"),
             0);  // which would be an error to copy
  CHECK(user.paths("project/", {"--copy-links"}) == "train.py weights.bin");
}

TEST_CASE("a dry run shows the code and uploads nothing") {
  Coder user;
  CHECK_HAS(user.submit(task_running("true", "UserCodePath: project/"), {"--dry-run"}).err,
            "(1 file, 9 B; 0 ignored) would be at tos://");
  CHECK(user.run({"submit", "-c", "task.yaml", "--dry-run", "-o", "json"})
            .json()["Code"]["Paths"][0] == "train.py");
  CHECK(user.server.requests("PutObject").empty());
}

TEST_CASE("nothing is uploaded for a task that is refused") {
  Coder user("Allowlisted: false");
  CHECK_EXIT(user.submit(task_running("true", "UserCodePath: project/")), 3);
  const std::string on_storage =
      "UserCodePath: project\nStorages: [{Type: TosFuse, Bucket: b, MountPath: "
      "/data/project}]\nRemoteMountCodePath: ";
  CHECK_HAS(user.submit(task_file("ml.c2i.large", "cpu", on_storage + "/data/project/code")).err,
            "[code-on-storage]");
  CHECK_HAS(user.submit(task_file("ml.c2i.large", "cpu", on_storage + "/data")).err,
            "[code-on-storage]");

  CHECK_EXIT(user.shell("mkdir project/runs; truncate -s 4G project/runs/1.pt project/runs/2.pt; "
                        "truncate -s 1G project/data.bin"),
             0);
  const Result oversized = user.submit(task_file("ml.c2i.large", "cpu", "UserCodePath: project"));
  CHECK(oversized.status == 3);
  CHECK_HAS(oversized.err,
            "over the limit of 5.0 GiB; its largest parts are:\n    8.0 GiB  project/runs/ (2 "
            "files)\n    1.0 GiB  project/data.bin\n");
  CHECK(user.server.requests("PutObject").empty());
  CHECK(user.task_ids().empty());
}

TEST_CASE("a large upload goes in parts through faults and in little memory") {
  Coder user(
      "Faults: [{Action: UploadPart, Kind: Corrupt, Times: 1}, {Action: UploadPart, Kind: "
      "LoseReply, Times: 1}, {Action: UploadPart, Kind: Throttle, Times: 1},"
      " {Action: CompleteMultipartUpload, Kind: LoseReply, Times: 1}, {Action: GetObject, Kind: "
      "CutReply, Times: 1}]");
  CHECK_EXIT(user.shell("head -c 130000000 /dev/urandom >project/weights"), 0);
  const Result result = user.submit(task_running("true", "UserCodePath: project/"));
  // `tests/run.sh --threads` tests another binary, whose use of memory is not its own.
  const bool is_other_binary = process_environment().contains("ML_TASK_TEST_BINARY");
  CHECK((is_instrumented || is_other_binary || result.peak_memory < 100'000'000));
  CHECK(user.server.requests("UploadPart").size() >= 21 + 3);
  CHECK_EXIT(user.shell("ml_task export $1 --code; diff -r project $1_code", {result.task_id()}),
             0);
}

TEST_CASE("an upload that fails leaves no object or parts and no task") {
  Coder user("Faults: [{Action: UploadPart, Kind: Deny, After: 1}]");
  CHECK_EXIT(user.shell("head -c 14000000 /dev/urandom >project/weights"), 0);
  CHECK_EXIT(user.submit(task_running("true", "UserCodePath: project/")), 4);
  CHECK(user.shell("cd mock/state; find . -path './uploads/*' -o -path './storage/*'").out.empty());
  CHECK(user.task_ids().empty());
}

TEST_CASE("a file that changes during a submit is never stored under the wrong name") {
  Coder user("Faults: [{Action: HeadObject, Kind: Delay, Delay: 2s}]");
  user.write("task.yaml", task_running("true", "UserCodePath: project/"));
  Process submit = user.start({"submit", "-c", "task.yaml"});
  eventually("the code has been hashed",
             [&] { return !user.server.requests("HeadObject").empty(); });
  user.write("project/train.py", "print(2)\n");
  CHECK_HAS(submit.wait().err, "changed while the code was being read");
  CHECK(user.server.requests("PutObject").empty());
}

TEST_CASE("export --code writes nothing outside its folder") {
  Coder user;
  for (const char* const members :
       {"-P --transform s,.*,../escaped, file", "-P --transform \"s,.*,$HOME/escaped,\" file",
        "link --transform s,^file,link/escaped, file"}) {
    INFO(members);
    const std::string location = user.shell(fmt::format(R"sh(
      cd project; echo x >file; ln -sfn .. link; tar --format=ustar -cf ../made.tar {}; cd ..
      key=ml-task-code/ml_task/code/v1/$(sha256sum made.tar | cut -c-64)
      mkdir -p mock/state/storage/Tos/$key; gzip <made.tar >mock/state/storage/Tos/$key/code.tar.gz; printf tos://$key/code.tar.gz)sh",
                                                        members))
                                     .out;
    const std::string id = user.submit(task_running("true", "UserCodePath: " + location)).task_id();
    CHECK_EXIT(user.run({"export", id, "--code"}), 1);
    CHECK(user.shell("find . -name escaped -o -name '*_code*'").out.empty());
  }
}

TEST_CASE("under MPI the first worker unpacks the code for the others") {
  Coder user;
  CHECK_EXIT(
      user.submit(task_running(
          "echo ran", "UserCodePath: project/\nFramework: MPI\nRemoteMountCodePath: /it's here")),
      0);
  user.write(
      "bin/ssh",
      "#!/bin/sh\nmkdir() { echo \"$2\"; }; tar() { :; }; sleep() { :; }; echo $2; eval \"$3\"\n");
  user.environment.insert({{"ML_TASK_CODE_DIR", "unpacked"},
                           {"ML_TASK_CODE_ARCHIVE", Coder::stored(user.upload())},
                           {"MLP_HOST", "a"},
                           {"MLP_WORKER_ALL_HOSTS", "a,b"}});
  CHECK(user.shell("chmod +x bin/ssh; PATH=bin:$PATH sh -c \"$1\"; ls unpacked",
                   {user.server.creates().at(0)["RuntimeConfig"]["Command"]})
            .out == "b\n/it's here\nran\ntrain.py\n");
}

}  // namespace ml_task::test
