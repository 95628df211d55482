#include <fcntl.h>
#include <nss.h>

#include <csignal>

#include "cli/app/app.hpp"
#include "util/digest.hpp"

int main(int argc, char** argv) {
  // A static binary must not load the host's name-service modules: they would bring in a second C
  // library, and crash.
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
  ml_task::initialise_openssl();

  // Otherwise a closed standard stream would become the first file or socket that we open.
  for (int stream = 0; stream <= 2; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
  // A closed pipe or a file size limit then shows as a failed write, which can be reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return ml_task::cli::run({argv, argv + argc});
}
