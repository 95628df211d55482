#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/app/context.hpp"

// Jobs and instances under the vendor's field names, for `-o json` and `--format`.

namespace ml_task::cli {

/// `--format` and `--helpformat`.
Options format_options();

/// The fields to print, in order.
class FieldChoice {
 public:
  enum class Subject : std::uint8_t { Job, ListedJob, Instance };

  /// Those that `--format` names. Without it, all; for a listed job, all that take no more
  /// requests.
  FieldChoice(const Arguments& arguments, Subject subject);

  /// Prints the fields' names and meanings if `--helpformat` asks for that.
  [[nodiscard]] bool print_help_if_asked(const Context& context) const;
  /// Whether to call print(), rather than show the command's own text.
  [[nodiscard]] bool applies(const Context& context) const {
    return is_explicit_ || context.wants_json();
  }

  /// As JSON, or as a table. Each reads no more than the fields need.
  void print_jobs(const Strings& ids, Context& context) const;
  void print_jobs(const std::vector<Job>& jobs, Context& context) const;
  void print_instances(const std::vector<Instance>& instances, const Context& context) const;

 private:
  struct Chosen {
    std::size_t field;
    std::string shown_as;
  };

  [[nodiscard]] bool needs_task() const;
  void print_details(const std::vector<JobDetails>& jobs, Context& context) const;
  void print_rows(const Json& rows, const Context& context) const;

  Subject subject_;
  bool wants_help_;
  bool is_explicit_;
  std::vector<Chosen> chosen_;
};

/// Reads the job's instances only if its status does not tell.
std::optional<std::int64_t> read_exit_code(const Job& job, Jobs& jobs);

}  // namespace ml_task::cli
