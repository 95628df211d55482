#include "util/version.hpp"

#include <link.h>

#include <span>

#include "util/digest.hpp"

namespace ml_task {
namespace {

std::string_view find_build_id(std::string_view notes) {
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes.data());
    notes.remove_prefix(std::min(notes.size(), sizeof note + padded(note.n_namesz)));
    if (note.n_type == NT_GNU_BUILD_ID) {
      return notes.substr(0, note.n_descsz);
    }
    notes.remove_prefix(std::min(notes.size(), padded(note.n_descsz)));
  }
  return {};
}

}  // namespace

std::string_view program_version() {
  return ML_TASK_VERSION;
}

std::string program_build() {
  std::string id;
  dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t /*size*/, void* found) {
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (segment.p_type == PT_NOTE) {
            const std::uintptr_t address = program->dlpi_addr + segment.p_vaddr;
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
            const auto* const notes = reinterpret_cast<const char*>(address);
            *static_cast<std::string*>(found) += find_build_id({notes, segment.p_memsz});
          }
        }
        return 1;  // the first object is the program itself
      },
      &id);
  return to_hex(id);
}

}  // namespace ml_task
