#pragma once

#include "backends/volc/backend.hpp"

// Gets a role's temporary keys from the identity service, and renews them in time.

namespace ml_task::volc {

/// The keys stay in memory. They are never written to a file.
class RoleKeys {
 public:
  explicit RoleKeys(const Settings& settings) : settings_(settings) {}

  /// Returns the keys of the connection's role. It asks for new ones some minutes before they end,
  /// and throws Error only if that fails and the old ones have ended.
  const AccessKeys& current(const Connection& connection);
  /// Returns whether current() would ask for new keys.
  [[nodiscard]] bool is_due() const { return now() >= renew_at_; }
  /// Takes note that a service has refused the keys. Returns whether new ones are worth a try.
  bool give_up();

 private:
  void renew(const Connection& connection);

  const Settings& settings_;
  std::string trn_;
  AccessKeys keys_;
  Time renew_at_;
  Time ends_at_;
  Time gave_up_at_;
};

}  // namespace ml_task::volc
