#pragma once

#include "util/names.hpp"

namespace ml_task {

/// How a task's instances find each other, and which of them decide its outcome.
enum class Framework { Custom, PyTorchDDP, MPI, TensorFlowPS, Ray, Horovod, BytePS, MXNet, Slurm };

inline constexpr auto framework_names = std::to_array<Named<Framework>>({
    {Framework::Custom, "Custom"},
    {Framework::PyTorchDDP, "PyTorchDDP"},
    {Framework::MPI, "MPI"},
    {Framework::TensorFlowPS, "TensorFlowPS"},
    {Framework::Ray, "Ray"},
    {Framework::Horovod, "Horovod"},
    {Framework::BytePS, "BytePS"},
    {Framework::MXNet, "MXNet"},
    {Framework::Slurm, "Slurm"},
    {Framework::PyTorchDDP, "PyTorch"},
    {Framework::TensorFlowPS, "TensorFlow"},
});

}  // namespace ml_task
