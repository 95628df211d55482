#include "cli/options/code_options.hpp"

#include <fmt/core.h>

#include "cli/terminal/progress_bar.hpp"
#include "config/locations.hpp"
#include "flows/secret_files.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

std::string size_of(const Snapshot& snapshot) {
  return fmt::format("{}, {}", count_of(static_cast<double>(snapshot.files), "file"),
                     format_bytes(snapshot.bytes));
}

Strings paths_in(const Snapshot& snapshot) {
  Strings paths;
  paths.reserve(snapshot.entries.size());
  for (const CodeEntry& entry : snapshot.entries) {
    paths.push_back(entry.path + (entry.kind == CodeEntry::Kind::Folder ? "/" : ""));
  }
  return paths;
}

}  // namespace

Options code_options() {
  return {{{"copy-links", "L"}, "", "Upload what the code's links lead to"},
          {{"links"}, "", "Upload links as links, even those that lead out of the code"},
          {{"local_diff"}, "on|off", "`off` uploads the code even if it is there already"}};
}

SnapshotOptions read_snapshot_options(const Arguments& arguments, Context& context) {
  const bool rereads = arguments.choice("local_diff", {"on", "off"}) == "off";
  const LinkPolicy kept = arguments.flag("links") ? LinkPolicy::Keep : LinkPolicy::KeepAndWarn;
  SnapshotOptions options{.links = arguments.flag("copy-links") ? LinkPolicy::Copy : kept};
  options.find_secret = secret_in;
  options.max_bytes = context.profile().code_limit.value_or(options.max_bytes);
  if (const Path cache = cache_directory(context.environment()); !cache.empty() && !rereads) {
    options.hash_cache = cache / "code";
  }
  return options;
}

void show_warnings(const Snapshot& snapshot, const Terminal& terminal) {
  for (const std::string& warning : snapshot.warnings) {
    terminal.warning(warning);
  }
  for (const Caution& caution : snapshot.cautions) {
    terminal.warning(fmt::format("{}\n  {}", caution.message, caution.help));
  }
}

void upload(const FrozenCode& code, const Arguments& arguments, Context& context) {
  bool is_new = false;
  {
    ProgressBar bar("Uploading", code.snapshot.bytes, context.terminal());
    is_new = upload_code(code, arguments.choice("local_diff", {"on", "off"}) == "off",
                         context.backend().code(), [&](std::uint64_t done) { bar.show(done); });
  }
  context.terminal().progress(
      fmt::format("{} ({})",
                  is_new ? "Uploaded the code" : "The code is unchanged, and is not uploaded again",
                  size_of(code.snapshot)),
      Style::Dim);
}

std::string describe_code(const FrozenCode& code, bool lists_all) {
  const Snapshot& snapshot = code.snapshot;
  const Strings lines = lists_all ? paths_in(snapshot) : snapshot.largest_parts();
  return printable(fmt::format("the code ({}; {} ignored) would be at {}{}{}", size_of(snapshot),
                               snapshot.ignored, code.location, lines.empty() ? "" : "\n  ",
                               join(lines, "\n  ")));
}

Json code_json(const FrozenCode& code) {
  return {{"Location", code.location},
          {"Files", code.snapshot.files},
          {"Bytes", code.snapshot.bytes},
          {"Paths", paths_in(code.snapshot)}};
}

}  // namespace ml_task::cli
