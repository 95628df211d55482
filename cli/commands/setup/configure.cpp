#include <fmt/core.h>

#include <algorithm>

#include "cli/app/commands.hpp"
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

void verify(Backend& backend) {
  try {
    backend.jobs().list({.limit = 1});
  } catch (const Error& error) {
    throw Error(
        error.kind(),
        fmt::format("the keys could not be checked, so nothing was saved\n  {}", error.what()),
        "check the keys and the region, or add `--no-verify` to save them as they are");
  }
}

/// Only a bucket that is meant for code is taken unasked, since another might be public.
std::string find_bucket(Account& account, const Terminal& terminal) {
  const std::vector<Bucket> buckets = account.buckets();
  if (!buckets.empty() && buckets.front().is_meant_for_code) {
    return buckets.front().name;
  }
  Strings names;
  std::ranges::transform(buckets, std::back_inserter(names), &Bucket::name);
  terminal.progress(names.empty() ? "The account has no TOS bucket in this region."
                                  : "The account's buckets: " + join(names, ", "));
  return "";
}

/// One of the two things that we need and the vendor's CLI does not.
struct Need {
  const char* option;
  const char* key;
  const char* question;
  const char* if_missing;
};

constexpr Need bucket_need{"code-bucket", "CodeBucket", "bucket for code",
                           "no bucket is set, so a task cannot have a `UserCodePath`; make a TOS "
                           "bucket in this region, and run this again with `--code-bucket NAME`"};
constexpr Need topic_need{"log-topic", "LogTopic", "id of the history logs' topic",
                          "no log topic is set, so logs cannot be read; switch on history logs in "
                          "the ML Platform console's global settings, and run this again"};

/// The option's value, else what the profile has, else what `find` finds, else the user's answer.
std::string settle(const Need& need, const std::string& current,
                   const std::function<std::string()>& find, const Profile& profile,
                   const Arguments& arguments, const Context& context) {
  std::string value = arguments.text(need.option).value_or(current);
  try {
    value = value.empty() && !arguments.flag("no-verify") ? find() : value;
  } catch (const Error& error) {
    context.terminal().warning(error.what());
  }
  if (value.empty() && Terminal::is_interactive() && !arguments.text("ak")) {
    value = Terminal::ask(fmt::format("{} [none]: ", need.question)).value_or("");
  }
  if (value.empty()) {
    context.terminal().warning(need.if_missing);
  } else {
    save_profile_setting(profile.name, need.key, value, context.environment());
    context.terminal().progress(fmt::format("Saved `{}: {}` in {}", need.key, value,
                                            config_file(context.environment()).native()));
  }
  return value;
}

ExitStatus run_configure(const Arguments& arguments, Context& context) {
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
  const bool may_ask = std::ranges::none_of(
      Strings{"ak", "sk", "region", "code-bucket", "log-topic"},
      [&](const std::string& option) { return arguments.text(option).has_value(); });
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
  const std::unique_ptr<Backend> backend = make_backend(profile, environment, {.keys = keys});
  if (!arguments.flag("no-verify")) {
    verify(*backend);
  }
  save_credentials(section, keys, profile.region, environment);
  context.terminal().progress(fmt::format("Saved the keys of profile `{}` in {}", profile.name,
                                          volc_directory(environment).native()));

  Account& account = backend->account();
  const std::string bucket = settle(
      bucket_need, profile.code_bucket, [&] { return find_bucket(account, context.terminal()); },
      profile, arguments, context);
  const std::string topic = settle(
      topic_need, profile.log_topic, [&] { return account.find_log_topic().value_or(""); }, profile,
      arguments, context);
  if (context.wants_json()) {
    print_json({{"Profile", profile.name},
                {"Region", profile.region},
                {"CodeBucket", bucket},
                {"LogTopic", topic}});
  }
  return ExitStatus::Done;
}

}  // namespace

Command configure_command() {
  return {
      .name = "configure",
      .summary = "Save your keys and region, and find the bucket and log topic",
      .max_operands = 1,
      .details =
          "Without options it asks for the keys and the region. They go in ~/.volc, as "
          "the\nvendor's CLI keeps them, and the rest in ~/.config/ml_task/config.yaml.",
      .options = {{{"ak"}, "KEY", "The access key"},
                  {{"sk"},
                   "SECRET",
                   "The secret key; other users of the machine can see a command line"},
                  {{"session-token"}, "TOKEN", "The token that goes with temporary keys"},
                  {{"region"}, "REGION", "Such as `cn-beijing`"},
                  {{"code-bucket"}, "NAME", "The TOS bucket for code; looked for if absent"},
                  {{"log-topic"}, "ID", "The topic of the history logs; looked for if absent"},
                  {{"no-verify"}, "", "Save without asking the platform"},
                  {{"module"}, "NAME", ""}},
      .examples =
          {"ml_task configure",
           "ml_task configure --profile shanghai --ak \"$AK\" --sk \"$SK\" --region cn-shanghai"},
      .run = run_configure};
}

}  // namespace ml_task::cli
