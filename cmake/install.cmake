# What `cmake --install` copies, and the packages that CPack makes of it.

set(share ${PROJECT_BINARY_DIR}/share)
set(doc share/doc/ml-task)
set(completions bash-completion/completions/ml_task zsh/site-functions/_ml_task
                fish/vendor_completions.d/ml_task.fish)

add_custom_target(ml_task_documents ALL VERBATIM COMMAND ml_task manual ${share}/man/man1)
foreach(file IN LISTS completions)
  string(REGEX MATCH "^[a-z]+" shell ${file})
  get_filename_component(folder ${share}/${file} DIRECTORY)
  add_custom_command(TARGET ml_task_documents POST_BUILD VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
                     COMMAND ml_task completion ${shell} > ${share}/${file})
endforeach()

install(TARGETS ml_task DESTINATION bin)
install(DIRECTORY ${share}/ DESTINATION share)
install(DIRECTORY schemas DESTINATION share/ml_task)
install(DIRECTORY docs examples DESTINATION ${doc} PATTERN __pycache__ EXCLUDE)
install(FILES README.md README.zh.md CONTRIBUTING.md DESTINATION ${doc})

# In a folder of its own, so that `volc` is ours only for those who put that on their PATH.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/opt-in)
file(CREATE_LINK ../../../bin/ml_task ${PROJECT_BINARY_DIR}/opt-in/volc SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/opt-in/volc DESTINATION lib/ml_task/bin)

if(ML_TASK_STATIC)
  # Debian's files name the longer licences without quoting them.
  file(GLOB licences /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/*GPL-[23]*)
  install(FILES ${licences} DESTINATION ${doc}/licenses)
  install(FILES ${PROJECT_BINARY_DIR}/curl/COPYING DESTINATION ${doc}/licenses RENAME curl OPTIONAL)
  get_property(linked GLOBAL PROPERTY ML_TASK_LINKED_PACKAGES)
  foreach(package IN LISTS linked ITEMS libc6 libstdc++6)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    if(NOT package MATCHES "^(doctest|libcurl)")
      install(FILES ${notice} DESTINATION ${doc}/licenses RENAME ${package} OPTIONAL)
    endif()
  endforeach()
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME ml-task)
set(CPACK_PACKAGE_FILE_NAME ml_task-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Checks and runs training tasks on Volcengine, Slurm or one machine")
set(CPACK_PACKAGE_DESCRIPTION "One static binary that takes the task files and flags of volc ml_task.")
set(CPACK_PACKAGE_CONTACT "The ml_task project")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bubblewrap, openssh-client")
include(CPack)
