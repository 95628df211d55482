// Distributions ship no static fmt, and its header-only mode triples every file's compile time.
// So other files include just <fmt/core.h>, and this one emits the functions that they call.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace ml_task {
namespace {

using Format = std::string (*)(fmt::string_view, fmt::format_args);

[[gnu::used]] const Format emit_vformat = &fmt::vformat;
[[gnu::used]] const auto emit_assert_fail = &fmt::detail::assert_fail;

}  // namespace
}  // namespace ml_task
