#pragma once

#include "cli/app/context.hpp"
#include "cli/views/reporter.hpp"
#include "cli/views/table.hpp"
#include "sweep/tracker.hpp"

// Sweeps in words, for people.

namespace ml_task::cli {

/// "3 of 9 trials done: 2 succeeded, 1 failed, 4 live, 2 pending; 1.5 GPU hours"
std::string progress_text(const sweep::Sweep& sweep);
/// That, the best so far, and what early stopping has saved; each line ends with a line feed.
std::string summary_text(const sweep::Sweep& sweep);
/// "lr=0.1 seed=3"
std::string parameters_text(const sweep::Trial& trial);
Table trial_table(const sweep::Sweep& sweep, const std::vector<const sweep::Trial*>& trials);

/// Shows a sweep as it runs, on standard error: a table that is redrawn on a terminal, and a line
/// for each change elsewhere.
class SweepView final : public sweep::SweepEvents, private Events {
 public:
  /// One that `is_quiet` shows only notes and warnings.
  SweepView(const Terminal& terminal, bool is_quiet);
  SweepView(const SweepView&) = delete;
  SweepView& operator=(const SweepView&) = delete;
  ~SweepView() override { erase(); }

  [[nodiscard]] bool is_live() const { return is_live_; }
  void erase();

  void trial_changed(const sweep::Sweep& sweep, const sweep::Trial& trial) override;
  void looked(const sweep::Sweep& sweep) override;
  Events& messages() override { return *this; }

 private:
  void note(const std::string& message) override;
  void warning(const std::string& message) override;
  void diagnostics(const Diagnostics& diagnostics) override { terminal_.show(diagnostics); }
  void upload_progressed(const Snapshot& /*code*/, std::uint64_t /*bytes_done*/) override {}
  void upload_finished(const Snapshot& /*code*/, bool /*was_sent*/) override {}
  void status_changed(const Job& /*job*/) override {}
  void log_lines(const std::vector<LogLine>& /*lines*/) override {}

  const Terminal& terminal_;
  bool is_quiet_;
  bool is_live_;
  std::size_t lines_drawn_ = 0;
};

}  // namespace ml_task::cli
