// A forward passes on the end of a request, and then the whole reply.

#include <fmt/core.h>

#include "tests/support/cluster.hpp"
#include "tests/support/conversation.hpp"
#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

/// It replies only after the request's end, and not at once.
constexpr const char* server_program = R"py(import socket, sys, time
door = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True:
    with door.accept()[0] as link, link.makefile("rb") as source:
        request = source.read()
        time.sleep(0.5)
        link.sendall(b"reply " + request[::-1])
)py";

constexpr const char* client_program = R"py(import socket, sys
for request in (b"", b"abc", bytes(range(256)) * 4000):
    link = socket.create_connection(("127.0.0.1", int(sys.argv[1])), timeout=60)
    link.sendall(request)
    link.shutdown(socket.SHUT_WR)
    print(link.makefile("rb").read() == b"reply " + request[::-1])
)py";

void check_reply_comes_after_half_close(User& user, const std::string& queue) {
  const std::string port = std::to_string(free_port());
  const std::string command =
      fmt::format("python3 {} {}", user.write("server.py", server_program), port);
  const std::string id = user.submit(task_running(command), {"--queue", queue}).task_id();
  const Process forward = user.start({"forward", id, port, "--port", "0"});
  eventually("it shows its address", [&] { return forward.out().ends_with('\n'); });
  const std::string local_port = split(trim(forward.out()), ':').back();
  const Result result = user.start_program({"python3", "-c", client_program, local_port}).wait();
  CHECK_EXIT(result, 0);
  CHECK(result.out == "True\nTrue\nTrue\n");
}

}  // namespace

TEST_CASE("here: a client that closes its sending half gets the reply") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  check_reply_comes_after_half_close(user, "cpu");
}

TEST_CASE("slurm: a client that closes its sending half gets the reply") {
  NEEDS_CLUSTER();
  SlurmUser user(Reach::OverSsh);
  check_reply_comes_after_half_close(user, "short");
}

}  // namespace ml_task::test
