#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flows/submit/send_once.hpp"
#include "flows/submit/submit_record.hpp"
#include "flows/submit/task_search.hpp"

// Sends a submit's create, and finds out what became of one that got no clear reply.

namespace ml_task {

/// The most creates that one submit sends.
inline constexpr int max_sends = 5;

class TaskCreator {
 public:
  TaskCreator(std::string task_name, const SendOptions& options, SubmitRecord& record,
              TaskSearch& search, Backend& backend, Events& events)
      : task_name_(std::move(task_name)),
        options_(options),
        record_(record),
        search_(search),
        backend_(backend),
        events_(events),
        login_(backend.account().login()) {}

  /// Returns the id of the plan's one task. Each create is recorded before it goes out.
  std::string create(const Plan& plan);

  /// Returns the jobs with that key, waiting for the listing to show them. It returns none if the
  /// listing still lacks them after the settle time. Throws OutcomeUnknown if it cannot look.
  std::vector<Job> await_listing(const std::string& key_hash, Time sent_at);

  /// Notes that a create with no clear reply is not listed, and so was probably lost. Throws
  /// OutcomeUnknown if the options forbid sending it again.
  void give_up_as_lost(Time sent_at, const std::string& cause);

 private:
  /// Records a create whose outcome is not known yet.
  void record_pending(const Plan& plan, Time sent_at);
  /// Returns the id of the task that a create with no clear reply made, if it made one.
  std::optional<std::string> find_created(const Plan& plan, Time sent_at);
  /// Stops any copies of a job that was just created, and returns the id of the one that is kept.
  std::string without_copies(const Plan& plan, const std::string& id);
  [[noreturn]] void fail(const SendOutcome& outcome);
  std::vector<Job> look_once_more(const std::string& key_hash);
  [[nodiscard]] Error unknown_outcome(const std::string& cause) const;

  std::string task_name_;
  const SendOptions& options_;
  SubmitRecord& record_;
  TaskSearch& search_;
  Backend& backend_;
  Events& events_;
  std::string login_;
  /// When the first create that was given up as lost went out. Its task may yet appear.
  std::optional<Time> first_lost_at_;
};

}  // namespace ml_task
