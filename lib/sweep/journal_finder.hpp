#pragma once

#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "util/files.hpp"

// Several accounts may be used from one home, and each has sweeps of its own. This is a stored
// format:
//
//   NAME.jsonl          the journal of the first account to use the name
//   NAME.owner          {"Version":1,"Login":…,"Caller":…}, which says whose that is
//   CALLER/NAME.jsonl   the journal of any other account; CALLER is a hash of Caller::id
//
// A journal from the first release has no owner file, so its tasks have to show whose it is.

namespace ml_task::sweep {

struct JournalPlace {
  Path folder;
  /// The journal there may be another account's: nothing says whose it is, and the caller can see
  /// none of its tasks.
  bool is_doubtful = false;
};

class JournalFinder {
 public:
  /// `folder` is for one back end's sweeps.
  JournalFinder(Path folder, Backend& backend) : folder_(std::move(folder)), backend_(backend) {}

  /// Where the caller's journal of that sweep is, or would be. It writes nothing.
  JournalPlace find(const std::string& name);
  /// Notes that the journal at that place is the caller's.
  void claim(const std::string& name, const JournalPlace& place);
  /// The caller's folder for a name that another account has taken.
  Path own_folder();

  struct Listed {
    std::string name;
    Path folder;
  };
  /// The journals that are not known to be another account's, by name. It works offline too.
  std::vector<Listed> list();

 private:
  enum class Whose : std::uint8_t { Ours, Theirs, Unknown };
  struct Owner {
    std::string login;
    std::string caller;  ///< empty if the back end would not say
  };

  [[nodiscard]] Path owner_file(const std::string& name) const;
  [[nodiscard]] std::optional<Owner> owner_of(const std::string& name) const;
  Whose whose_by_owner(const std::string& name);
  Whose whose_by_tasks(const std::string& name);
  /// Empty if the back end will not say.
  std::string caller_id();

  Path folder_;
  Backend& backend_;
};

}  // namespace ml_task::sweep
