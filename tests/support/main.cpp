#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "base/parallel.h"

int main(int argc, char** argv) {
  int status = 0;
  pipelint::run_on_worker_stack([&] { status = Catch::Session().run(argc, argv); });
  return status;
}
