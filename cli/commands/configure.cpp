#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "config/credentials.hpp"
#include "config/locations.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

std::string masked(const std::string& key) {
  constexpr std::size_t shown = 4;
  return key.empty() ? ""
                     : "********" + (key.size() >= shown * 4 ? key.substr(key.size() - shown) : "");
}

/// The option's value; else, if `may_ask`, the answer to the vendor's question; else what is saved.
std::string setting(const std::optional<std::string>& option, bool may_ask, const char* name,
                    const std::string& saved) {
  const bool is_key = contains(name, "key");
  const std::string given =
      option || !may_ask
          ? std::string(trim(option.value_or("")))
          : Terminal::ask(fmt::format("volc {} [{}]: ", name, is_key ? masked(saved) : saved),
                          contains(name, "secret"))
                .value_or("");
  return given.empty() ? saved : given;
}

void verify(const Profile& profile, const AccessKeys& keys, const Context& context) {
  try {
    make_backend(profile, context.environment(), {.keys = keys})->jobs().list({.limit = 1});
  } catch (const Error& error) {
    throw Error(
        error.kind(),
        fmt::format("the keys could not be checked, so nothing was saved\n  {}", error.what()),
        "check the keys and the region, or add `--no-verify` to save them as they are");
  }
}

ExitStatus run(const Arguments& arguments, Context& context) {
  if (!arguments.operands().empty() && arguments.operands().front() != "set") {
    throw arguments.usage_error(
        fmt::format("unexpected argument `{}`", arguments.operands().front()));
  }
  const Variables& environment = context.environment();
  Diagnostics warnings;
  Profile profile =
      load_profile(arguments.text("profile"), environment, warnings, Existence::MayBeNew);
  context.terminal().show(warnings);
  if (profile.backend != BackendKind::Volc) {
    throw Error(ErrorKind::Invalid, fmt::format("profile `{}` needs no keys", profile.name),
                "name another with `--profile`");
  }
  const std::string section = profile.credentials.empty() ? profile.name : profile.credentials;
  const AccessKeys saved = saved_keys(section, environment);
  const bool may_ask = !arguments.text("ak") && !arguments.text("sk") && !arguments.text("region");
  AccessKeys keys;
  keys.id = setting(arguments.text("ak"), may_ask, "access key", saved.id);
  keys.secret =
      setting(arguments.text("sk"), may_ask || (keys.id != saved.id && Terminal::is_interactive()),
              "secret access key", keys.id == saved.id ? saved.secret : "");
  keys.session_token =
      arguments.text("session-token").value_or(keys.id == saved.id ? saved.session_token : "");
  profile.region =
      setting(arguments.text("region"), may_ask, "region", saved_region(section, environment));
  if (keys.id.empty() || keys.secret.empty()) {
    throw Error(ErrorKind::Invalid,
                fmt::format("no {} was given, so nothing was saved",
                            keys.id.empty() ? "access key" : "secret access key"),
                "run this on a terminal, or give both `--ak` and `--sk`");
  }
  check_key_text(keys, "your input");
  check_region(profile.region);
  if (!arguments.flag("no-verify")) {
    verify(profile, keys, context);
  }
  save_credentials(section, keys, profile.region, environment);
  if (context.wants_json()) {
    print_json({{"Profile", profile.name}, {"Region", profile.region}});
  }
  context.terminal().progress(
      fmt::format("Saved profile `{}` in {}", profile.name, volc_directory(environment).native()));
  return ExitStatus::Done;
}

}  // namespace

Command configure_command() {
  return {
      .name = "configure",
      .summary = "Check your keys and region, and save them in ~/.volc",
      .most_operands = 1,
      .details =
          "Without `--ak`, `--sk` or `--region` it asks for all three. The vendor's CLI\nreads the "
          "same files.",
      .options = {{{"ak"}, "KEY", "The access key"},
                  {{"sk"},
                   "SECRET",
                   "The secret key; other users of the machine can see a command line"},
                  {{"session-token"}, "TOKEN", "The token that goes with temporary keys"},
                  {{"region"}, "REGION", "Such as `cn-beijing`"},
                  {{"no-verify"}, "", "Save without asking the platform"},
                  {{"module"}, "NAME", ""}},
      .examples =
          {"ml_task configure",
           "ml_task configure --profile shanghai --ak \"$AK\" --sk \"$SK\" --region cn-shanghai"},
      .run = run};
}

}  // namespace ml_task::cli
