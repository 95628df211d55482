#include "flows/send_once.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flows/retry_chain.hpp"
#include "flows/submit_record.hpp"
#include "flows/task_search.hpp"
#include "shell/quoting.hpp"
#include "util/digest.hpp"
#include "util/interrupt.hpp"

namespace ml_task {
namespace {

constexpr int max_sends = 5;
constexpr int max_attempts = 100;

/// Each attempt that `--rerun-failed` starts has a key of its own. This is a stored format.
std::string attempt_hash(const std::string& key, int attempt) {
  return SubmitKey::hash_of(attempt == 0 ? key : fmt::format("{}\n{}", key, attempt));
}

/// What the submit's record is filed under. This is a stored format.
std::string subject_of(const std::string& task_name, const std::string& key_or_hash,
                       const SendOptions& options) {
  constexpr std::size_t length = 32;
  return sha256_hex(fmt::format("{}\n{}\n{}", options.scope, task_name, key_or_hash))
      .substr(0, length);
}

SubmitRecord lock_key(const Plan& plan, const SendOptions& options, Events& events) {
  const std::string subject = subject_of(plan.task.name, *options.key, options);
  const Time began = now();
  try {
    const TimeLimit limit(options.lock_timeout);
    SubmitRecord record = SubmitRecord::of_key(options.records, subject, [&] {
      events.note("waiting for another submit with this key to finish");
    });
    if (options.after_lock) {
      options.after_lock(now() - began);
    }
    return record;
  } catch (const TimeIsUp&) {
    throw Error(
        ErrorKind::TimedOut,
        fmt::format(
            "another submit with this key has not finished after {}\n  this one created nothing",
            format_duration(*options.lock_timeout)),
        "let that one finish or end it, and then run this command again");
  }
}

class Sender {
 public:
  Sender(const Plan& plan, const QueueFacts& queue, const SendOptions& options, Backend& backend,
         Events& events)
      : plan_(plan),
        queue_(queue),
        options_(options),
        backend_(backend),
        events_(events),
        login_(backend.account().login()),
        key_(plan.key) {}

  std::string run() {
    search_.check_creators(options_.key.has_value());
    open_record();
    if (options_.key && !record_.failure().empty()) {
      events_.warning(fmt::format("{}\n  so the key relies on the back end's listing alone",
                                  record_.failure()));
    }
    std::optional<std::string> id = options_.key ? task_of_key() : task_of_earlier_submit();
    const bool is_new = !id;
    if (is_new) {
      id = create();
    }
    record(now(), *id);
    options_.announce(*id, is_new);
    record_.close();
    return *id;
  }

 private:
  void open_record() {
    const auto is_ours = [&](const SubmitRecord::Entry& entry) {
      return entry.login == login_ || recall_as_ours(entry);
    };
    if (options_.key) {
      record_ = lock_key(plan_, options_, events_);
      record_.choose_entry(is_ours);
      return;
    }
    const auto record_of = [&](const std::string& task_hash) {
      return SubmitRecord::of_task(options_.records,
                                   subject_of(plan_.task.name, task_hash, options_), is_ours);
    };
    record_ = record_of(plan_.key.task_hash);
    if (record_.last() || !SubmitRecord::has_unsettled_without_login(options_.records)) {
      return;
    }
    // The first release may have filed this very submit under another hash.
    if (const std::optional<EarlierTask> earlier = options_.earlier_task()) {
      SubmitRecord other = record_of(earlier->task_hash);
      if (other.last()) {
        std::swap(record_, other);
      }
      other.close();
    }
  }

  /// An entry of another login is ours if our keys have been renewed since, and only its task can
  /// tell. So this recalls that task, which may wait for a listing, stop copies, or leave a doubt.
  bool recall_as_ours(const SubmitRecord::Entry& entry) {
    key_.key_hash = entry.key_hash;
    search_.check_creators(true);
    const bool is_found = recall(entry).has_value();
    key_ = plan_.key;
    search_.check_creators(options_.key.has_value());
    return is_found;
  }

  void record(Time sent_at, const std::string& id) {
    record_.write({key_.key_hash, sent_at, id, login_});
  }

  std::optional<std::string> task_of_earlier_submit() {
    const std::optional<SubmitRecord::Entry> earlier = record_.last();
    if (!earlier) {
      return std::nullopt;
    }
    key_.key_hash = earlier->key_hash;
    const std::optional<Job> job = recall(*earlier);
    if (job) {
      events_.warning(
          fmt::format("an earlier submit of this very task did not finish, but created it; its "
                      "status is {}\n  to have a second task, submit again",
                      job->progress.status_word()));
    }
    return job ? std::optional(job->id) : std::nullopt;
  }

  std::optional<std::string> task_of_key() {
    search_.reach_back_to(now() - key_lifetime);
    const std::vector<Job> listed = search_.look();
    const std::optional<SubmitRecord::Entry> recorded = record_.last();
    int attempt = 0;
    for (int later = 1; later < max_attempts; ++later) {
      const std::string hash = attempt_hash(*options_.key, later);
      attempt = !search_.with_key(listed, hash).empty() || (recorded && recorded->key_hash == hash)
                    ? later
                    : attempt;
    }
    key_.key_hash = attempt_hash(*options_.key, attempt);
    std::vector<Job> found = search_.with_key(listed, key_.key_hash);
    if (found.empty() && recorded && recorded->key_hash == key_.key_hash) {
      if (std::optional<Job> job = recall(*recorded)) {
        found.push_back(std::move(*job));
      }
    }
    if (found.empty()) {
      return std::nullopt;
    }
    require_same_task(found.front());
    const Job job = search_.keep_earliest(found);
    if (!options_.rerun_failed || !has_failed_for_good(job, backend_.jobs())) {
      events_.note(fmt::format("the key has a task already, so none is created; its status is {}",
                               job.progress.status_word()));
      return job.id;
    }
    if (attempt + 1 == max_attempts) {
      throw Error(ErrorKind::Refused,
                  fmt::format("the key has had its limit of {} attempts", max_attempts),
                  "use a new key");
    }
    key_.key_hash = attempt_hash(*options_.key, attempt + 1);
    return std::nullopt;
  }

  void require_same_task(const Job& job) const {
    if (!job.key || job.key->task_hash == key_.task_hash) {
      return;
    }
    const std::optional<EarlierTask> earlier = options_.earlier_task();
    if (!earlier || earlier->task_hash != job.key->task_hash) {
      throw Error(
          ErrorKind::Invalid,
          fmt::format("the key belongs to task {}, whose settings or code differ from these",
                      job.id),
          "give a changed task a new key; `ml_task export ID --stdout` shows the earlier one");
    }
    events_.warning("unlike an upload made now, the code of the key's task " + earlier->difference);
  }

  /// The job of a recorded create, if it made one that has not been deleted.
  std::optional<Job> recall(const SubmitRecord::Entry& entry) {
    search_.reach_back_to(entry.sent_at - options_.settle * max_sends);
    if (!entry.id.empty()) {
      try {
        const std::vector<Job> jobs = search_.own(backend_.jobs().status({entry.id}));
        return jobs.empty() ? std::nullopt : std::optional(jobs.front());
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) {
          throw;
        }
      }
    }
    events_.note("looking for the task of an earlier submit, whose outcome is unknown");
    const std::vector<Job> found = settle(entry.sent_at);
    if (found.empty() && entry.id.empty()) {
      note_doubt(entry.sent_at, "an earlier submit got no clear reply");
    }
    return found.empty() ? std::nullopt : std::optional(search_.keep_earliest(found));
  }

  std::string create() {
    options_.before_sending();
    const Plan plan = key_ == plan_.key ? plan_ : backend_.jobs().plan(plan_.task, queue_, key_);
    for (int sends = 1;; ++sends) {
      throw_if_interrupted();
      const std::optional<SubmitRecord::Entry> before = record_.last();
      record(now(), "");
      const SendOutcome outcome = backend_.jobs().send(plan);
      if (const auto* const created = std::get_if<Created>(&outcome)) {
        record(now(), created->id);
        return without_copies(created->id);
      }
      const auto* const unclear = std::get_if<MaybeCreated>(&outcome);
      if (unclear == nullptr) {
        record_.take_back(before);
        give_up(outcome);
      }
      const Time sent_at = now();
      record(sent_at, "");
      events_.warning(fmt::format("{}\n  looking for the task for up to {}, in case it was created",
                                  unclear->error.what(), format_duration(options_.settle)));
      if (const std::vector<Job> found = settle(sent_at); !found.empty()) {
        if (!first_doubt_) {
          return search_.keep_earliest(found).id;
        }
        // The listing lagged by this much for the first create, and may for the second.
        return search_.without_copies_once_listed(key_.key_hash, found.front().id,
                                                  sent_at + (now() - *first_doubt_));
      }
      note_doubt(sent_at,
                 sends == max_sends
                     ? fmt::format("it was sent {} times, and no reply was clear", sends)
                     : unclear->error.what(),
                 sends == max_sends);
    }
  }

  /// A job that was just created has copies only after a resend, or if another machine has its key.
  std::string without_copies(const std::string& id) {
    if (first_doubt_) {
      return search_.without_copies_once_listed(key_.key_hash, id, Time());
    }
    return options_.key ? search_.without_copies(key_.key_hash, id) : id;
  }

  [[noreturn]] void give_up(const SendOutcome& outcome) {
    if (!first_doubt_) {
      record_.close();
    }
    if (const auto* const refused = std::get_if<Refused>(&outcome)) {
      if (first_doubt_) {
        events_.warning(
            "an earlier create got no clear reply, and its task may yet appear\n  running the same "
            "command again looks for it first");
      }
      throw refused->error;
    }
    throw_if_interrupted();
    const Error& error = std::get<NotSent>(outcome).error;
    throw first_doubt_
        ? unknown(error.what())
        : Error(error.kind(), fmt::format("{}\n  nothing was created", error.what()), error.hint());
  }

  /// A create is not listed, so it probably had no effect. Throws unless it may be sent again.
  void note_doubt(Time sent_at, const std::string& cause, bool is_last = false) {
    first_doubt_ = first_doubt_.value_or(sent_at);
    if (is_last || !options_.resend) {
      throw unknown(
          fmt::format("{}\n  the task is not listed{}", cause,
                      options_.resend ? "" : ", and `--no-resend` forbids sending it again"));
    }
  }

  [[nodiscard]] Error unknown(const std::string& cause) const {
    const std::string lookup = "ml_task list --all --name " + shell_quote(plan_.task.name);
    return {
        ErrorKind::OutcomeUnknown, "the task may or may not have been created\n  " + cause,
        record_.failure().empty()
            ? fmt::format(
                  "run the same command again: it looks for this task first\nor look yourself: {}",
                  lookup)
            : fmt::format("this could not be recorded ({}), so look before you submit again: {}",
                          record_.failure(), lookup)};
  }

  /// The jobs with our key. None means that a listing made after the settle time lacked them.
  std::vector<Job> settle(Time sent_at) {
    std::optional<InterruptsHeld> held;
    if (options_.settles_after_signal) {
      held.emplace();
    }
    try {
      return search_.await(key_.key_hash, sent_at);
    } catch (const Error& error) {
      throw unknown(error.what());
    } catch (const Interrupted&) {
      return last_look();
    }
  }

  /// The caller may want to stop the task before it goes, and needs its id for that.
  std::vector<Job> last_look() {
    std::string cause = "it was interrupted while it looked";
    try {
      const InterruptsHeld held;
      if (std::vector<Job> found = search_.with_key(search_.look(), key_.key_hash);
          !found.empty()) {
        return found;
      }
    } catch (const Error& error) {
      cause = error.what();
    }
    const Error doubt = unknown(cause);
    events_.warning(fmt::format("{}\n  {}", doubt.what(), doubt.hint()));
    throw;
  }

  const Plan& plan_;
  const QueueFacts& queue_;
  const SendOptions& options_;
  Backend& backend_;
  Events& events_;
  std::string login_;
  SubmitRecord record_;
  SubmitKey key_;
  TaskSearch search_{plan_.task.name, options_.settle, backend_, events_};
  std::optional<Time> first_doubt_;  ///< when the first create went out that was given up for lost
};

}  // namespace

std::string send_once(const Plan& plan, const QueueFacts& queue, const SendOptions& options,
                      Backend& backend, Events& events) {
  return Sender(plan, queue, options, backend, events).run();
}

}  // namespace ml_task
