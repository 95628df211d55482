// A sanitized build writes its reports to files, where tests/run.sh looks for them. On standard
// error nobody would see those of a server, or of a command that is expected to fail.

#ifdef ML_TASK_SANITIZER_REPORTS
#define ML_TASK_DEFAULT_OPTIONS(sanitizer)                    \
  extern "C" const char* __##sanitizer##_default_options() {  \
    return "log_path='" ML_TASK_SANITIZER_REPORTS "/report'"; \
  }
ML_TASK_DEFAULT_OPTIONS(asan)
ML_TASK_DEFAULT_OPTIONS(ubsan)
ML_TASK_DEFAULT_OPTIONS(tsan)
#endif
