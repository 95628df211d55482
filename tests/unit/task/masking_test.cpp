#include <doctest/doctest.h>

#include "task/secrets.hpp"

namespace ml_task {

TEST_CASE("a secret is masked however a message quotes it") {
  struct Case {
    std::string secret;
    std::string text;
    std::string masked;
  };
  for (const auto& [secret, text, masked] : std::vector<Case>{
           {"hunter2", "bad value hunter2, and xhunter2x", "bad value ***, and x***x"},
           {"hf_0123456789abcdef", "value `hf_0123456789a...` is too long",
            "value `***...` is too long"},
           {"pa\"ss\\word", R"(got "pa\"ss\\word")", R"(got "***")"},
           {"first-line-of-key\nsecond-line-of-key", "near second-line-of-key.", "near ***."},
           {"密码密码", "值 密码密码 无效", "值 *** 无效"},
           {"1", "Envs[10] has the value 1", "Envs[10] has the value ***"},
           {"hunter2", "nothing to hide", "nothing to hide"},
           {"", "nothing to hide", "nothing to hide"}}) {
    CHECK(mask_secrets(text, {secret}) == masked);
  }
}

}  // namespace ml_task
