#include "volc/review.hpp"

#include <fmt/core.h>

#include "volc/wire_task.hpp"

namespace ml_task::volc {
namespace {

void refuse_unsupported(const Task& task, Findings& findings) {
  if (!task.code_path.empty()) {
    findings.push_back(
        {Severity::Error, "unsupported", "UserCodePath",
         "`UserCodePath` is set, and this version of ml_task cannot upload code",
         "put the code in the image or on a mounted storage, and empty `UserCodePath`"});
  }
  if (task.framework == Framework::BytePS || task.framework == Framework::MXNet ||
      task.framework == Framework::Slurm) {
    findings.push_back(
        {Severity::Error, "needs-older-api", "Framework",
         fmt::format(
             "`Framework: {}` needs the platform's older API, which this version of ml_task "
             "does not speak",
             name_of(framework_names, task.framework)),
         "use `Framework: Custom`, and set the framework's variables from the MLP_* ones"});
  }
}

void review_access(const Task& task, bool ignore, Findings& findings) {
  const AccessType type = task.access_type.value_or(AccessType::Queue);
  const bool is_private = type == AccessType::Private;
  if (!is_private && (type != AccessType::Queue || task.access_users.empty())) {
    return;
  }
  const char* const key = is_private ? "AccessType" : "AccessUsers";
  const char* const setting = is_private ? "AccessType: Private" : "AccessUsers";
  if (ignore) {
    findings.push_back(
        {Severity::Warning, "not-applied", key,
         fmt::format("`{}` is ignored, so others may be able to see the task", setting)});
    return;
  }
  findings.push_back(
      {Severity::Error, "needs-older-api", key,
       fmt::format("`{}` needs the platform's older API, which this version of ml_task "
                   "does not speak; others might see the task",
                   setting),
       "to submit it all the same, add `--ignore-access-type` (or `IgnoreAccessType: "
       "true` in the profile, or ML_TASK_IGNORE_ACCESS_TYPE=1)"});
}

/// Settings that are kept for `get` and `export`, but that the platform never sees.
void warn_of_kept(const Task& task, Findings& findings) {
  const auto kept = [&](bool applies, std::string key, std::string_view setting,
                        std::string_view effect) {
    if (applies) {
      findings.push_back(
          {Severity::Warning, "not-applied", std::move(key),
           fmt::format("the platform's API has no field for {}, so {}", setting, effect),
           "`export` still returns it; remove it to be rid of this warning"});
    }
  };
  if (!task.tags.empty()) {
    findings.push_back({Severity::Note, "not-applied", "Tags",
                        "`Tags` are kept for `get` and `export`; the console will not show them"});
  }
  kept(task.access_type == AccessType::Public, "AccessType", "`AccessType: Public`",
       "the platform decides who sees the task");
  kept(task.cache_type == CacheType::Gpfs, "CacheType", "`CacheType: Gpfs`",
       "the default cache is used");
  kept(task.framework == Framework::Horovod, "Framework", "`Framework: Horovod`",
       "the task runs as `MPI`");
  kept(task.network != PrivateNetwork{}, "PrivateNetwork", "`PrivateNetwork`",
       "the task will not join that network");
  kept(task.tensorboard && !task.tensorboard_storage, "EnableTensorBoard",
       "`EnableTensorBoard` without `TensorBoardStorage`", "TensorBoard stays off");
  kept(task.services.size() > 1, item_key("CustomServices", 1), "a second of `CustomServices`",
       "only the first is collected");
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    kept(task.roles[i].gpu_rate.value_or(1) < 1, item_key("TaskRoleSpecs", i, "GpuRate"),
         "`GpuRate`", "each instance takes whole cards");
  }
  for (std::size_t i = 0; i < task.diagnoses.size(); ++i) {
    const Diagnosis& diagnosis = task.diagnoses[i];
    kept(diagnosis.enabled && !has_wire_form(diagnosis), item_key("DiagOptions", i, "Name"),
         fmt::format("`{}` in `DiagOptions`", diagnosis.name), "that check does not run");
  }
}

}  // namespace

Findings review_task(const Task& task, const Settings& settings) {
  Findings findings;
  refuse_unsupported(task, findings);
  // Nobody else can see a task on this machine.
  if (!settings.rehearsal) {
    review_access(task, settings.ignore_access_type, findings);
  }
  warn_of_kept(task, findings);
  if (settings.rehearsal) {
    findings.push_back({Severity::Note, "image-ignored",
                        task.image_url.empty() ? "Image" : "ImageUrl",
                        "the image is ignored: the task runs with this machine's programs"});
  }
  return findings;
}

}  // namespace ml_task::volc
