#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <csignal>

#include "util/digest.hpp"

int main(int argc, char** argv) {
  ml_task::initialise_openssl();
  std::signal(SIGPIPE, SIG_IGN);
  return doctest::Context(argc, argv).run();
}
