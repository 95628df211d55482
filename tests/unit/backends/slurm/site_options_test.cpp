#include "backends/slurm/site_options.hpp"

#include "tests/support/user.hpp"

namespace ml_task::slurm {

TEST_CASE("slurm: a signal that a program can handle is replaced by a harmless one") {
  struct Spelling {
    Strings options;
    std::string name;  ///< empty if it is left to Slurm
    std::string replacement;
    bool is_for_batch_shell = false;
  };
  const std::vector<Spelling> rows{
      {{"--signal=USR1@90"}, "USR1", "B:URG@90"},
      {{"--exclusive --signal B:sigusr2"}, "USR2", "B:URG", true},
      {{"--signal=R:15@30"}, "TERM", "RB:URG@30"},
      {{"--signal=USR1@90", "--signal=RB:INT@5"}, "INT", "RB:URG@5", true},
      {{"--signal=KILL@90"}},
      {{"--exclusive"}},
  };
  for (const Spelling& row : rows) {
    INFO(join(row.options, " "));
    const WarningSignal signal = warning_signal_in(row.options).value_or(WarningSignal());
    CHECK(signal.name == row.name);
    CHECK(signal.replacement == row.replacement);
    CHECK(signal.is_for_batch_shell == row.is_for_batch_shell);
  }
}

TEST_CASE("slurm: the last time limit in the profile's options counts") {
  CHECK(time_limit_in({"--time=5", "-t 1:00:00"}) == Seconds(3600));
  CHECK_FALSE(time_limit_in({"--exclusive"}).has_value());
}

}  // namespace ml_task::slurm
