file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(ml_task ${sources})
target_include_directories(ml_task PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ml_task PRIVATE ml_task::sweep ml_task::script ml_task::volc ml_task::slurm ml_task::local
                                      deps::cli11)
if(ML_TASK_SANITIZERS)
  set_source_files_properties(sanitizer_options.cpp PROPERTIES COMPILE_DEFINITIONS
                              "ML_TASK_SANITIZER_REPORTS=\"${PROJECT_BINARY_DIR}/reports\"")
endif()
