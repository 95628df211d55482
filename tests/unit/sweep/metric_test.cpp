// Reading a metric from what training loops print.

#include "sweep/metric.hpp"

#include <cmath>
#include <random>
#include <regex>

#include "sweep/metric_pattern.hpp"
#include "tests/support/user.hpp"
#include "util/error.hpp"

namespace ml_task::sweep {
namespace {

struct Log {
  explicit Log(const Metric& metric = {.name = "loss"})
      : read(make_metric_reader(metric,
                                [this](const std::string& text) { warnings.push_back(text); })) {}

  Strings warnings;
  MetricReader read;
};

void check_values(const std::vector<std::pair<std::string, double>>& cases) {
  for (const auto& one : cases) {
    INFO(one.first);
    Log log;
    CHECK(log.read(one.first).value_or(-1) == one.second);
    CHECK(join(log.warnings, "\n") == "");
  }
}

std::string repeated(const std::string& text, std::size_t times) {
  return replace_all(std::string(times, 'x'), "x", text);
}

Strings groups_by_pcre2(const std::string& pattern, const std::string& text) {
  std::int64_t steps = MetricPattern::max_steps;
  Strings groups;
  for (const std::string_view group : MetricPattern(pattern).first_groups(text, steps)) {
    groups.emplace_back(group);
  }
  std::erase(groups, "");
  return groups;
}

Strings groups_by_standard_library(const std::string& pattern, const std::string& text) {
  const std::regex compiled(pattern);
  Strings groups(std::sregex_token_iterator(text.begin(), text.end(), compiled, 1), {});
  std::erase(groups, "");
  return groups;
}

}  // namespace

TEST_CASE("a metric is the last that a progress bar drew and ignores colours") {
  check_values({
      {"\r 10%|█  | 1/10 [00:01<00:09, loss=0.987]\r100%|███| 10/10 [00:09<00:00, loss=0.5]", 0.5},
      {"\rEpoch 0: 50%|█ | 1/2 [v_num=0, loss=0.5]\x1b[A\r                  \r", 0.5},
      {"1/2 [=>.] - ETA: 1s - loss: 0.9" + std::string(31, '\b') + "\r2/2 - 1s - loss: 0.5", 0.5},
      {"2/2 - loss: 0.5" + std::string(15, '\b'), 0.5},
      {"█ loss: 0.91\b\b\b\b0.75\b\b\b\b0.50", 0.5},
      {"loss: 0.91\x1b[4D0.50", 0.5},
      {"loss: 0.9 step\x1b[2K\x1b[1Gloss: 0.5", 0.5},
      {"\x1b[1m9/9\x1b[0m \x1b[32m━━━\x1b[0m \x1b[1m1s\x1b[0m 2ms/step - loss: 0.5", 0.5},
      {"\x1b[33mloss\x1b[0m=\x1b[1;36m0.5\x1b[0m", 0.5},
      {"loss: \x1b[38;5;208m0\x1b[0m.\x1b(B\x1b[m5", 0.5},
      {"\x1b]8;;file:///a.py\x1b\\loss\x1b]8;;\x1b\\: 0.5", 0.5},
      {"loss=0.5 \x1b[1mval_\x1b[0mloss=2", 0.5},
  });
}

TEST_CASE("a metric is not read again from a line that ml_task quotes") {
  Log log;
  CHECK_FALSE(log.read("ml_task: progress: 1/10 [loss=0.9]").has_value());
  CHECK_FALSE(log.read("ml_task: | loss=0.9").has_value());
}

TEST_CASE("a metric is read from each framework's tensors") {
  for (const char* const tensor :
       {"tensor([0.5000], grad_fn=<AddBackward0>)", "tensor([[0.5]])", "metatensor(0.5)",
        "DTensor(local_tensor=0.5, device_mesh=DeviceMesh([0, 1]))",
        "tf.Tensor(0.5, shape=(), dtype=float32)",
        "<tf.Tensor: shape=(), dtype=float32, numpy=0.5>",
        "<tf.Tensor: shape=(1,), dtype=float32, numpy=array([0.5], dtype=float32)>",
        "<tf.Variable 'total:0' shape=() dtype=float32, numpy=0.5>", "Array(0.5, dtype=float32)",
        "DeviceArray(0.5, dtype=float32)", "array([0.5])", "np.float32(0.5)",
        "Tensor(shape=[], dtype=Float32, value= 0.5)",
        "Tensor(shape=[1], dtype=Float32, value= [ 5.00000000e-01])",
        "Tensor(shape=[], dtype=float32, place=Place(gpu:0), stop_gradient=False, 0.5)"}) {
    check_values({{std::string("loss: ") + tensor + ", value=7", 0.5},
                  {std::string("step 3 loss ") + tensor, 0.5}});
  }
  Log log;
  CHECK_FALSE(log.read(R"(loss: Tensor("Mean:0", shape=(), dtype=float32) value=3)"));
  const std::string paddle = ": Tensor(shape=[1], place=Place(gpu:0), stop_gradient=False,";
  CHECK_FALSE(log.read("loss" + paddle));
  CHECK(log.read("       [0.50000000]), acc" + paddle) == 0.5);
  CHECK_FALSE(log.read("       [0.90000000])"));
  CHECK_FALSE(log.read("loss" + paddle));
  CHECK_FALSE(log.read("12 files saved"));
}

TEST_CASE("a metric may have grouped digits") {
  check_values({{"loss=1,234.5", 1234.5},
                {"loss: -12,345,678, lr: 1", -12'345'678},
                {"loss=1_200", 1200},
                {"| loss 1,234 |", 1234},
                {"loss=1, 234 samples", 1},
                {"loss=0.5,100", 0.5},
                {R"({"loss":1,"step":200})", 1}});
}

TEST_CASE("a metric needs no sign after its name but is not taken from prose") {
  check_values({{"iter 10: loss 3.21, time 30.1ms, mfu 12%", 3.21},
                {"step 5 loss 3.21 lr 1e-4", 3.21},
                {"loss 3.21 grad norm 1.5", 3.21},
                {"| epoch 001 | loss 3 | nll_loss 2.5 | ppl 8", 3},
                {"Epoch: [0][10/50]\tloss 3.21e+00 (4.00e+00)\tAcc@1 5.0", 3.21},
                {"epoch: 1 step: 20, loss is 3.21", 3.21},
                {"│    loss    │    3.21    │", 3.21},
                {"train loss 3.21", 3.21}});
  CHECK(std::isnan(Log().read("step 9 loss nan").value_or(0)));
  for (const char* const line :
       {"loss 3", "computing loss 2 of 5", "the loss 3.5", "loss 3.5 times higher than before",
        "saved a model with loss 0.31", "best loss 0.31", "loss 1.2.3", "loss 0.5x", "loss info",
        "loss scale 1024.0", "loss improved from 0.5 to 0.4", "loss is 2.0 times what it was",
        "--loss 0.5", "pytorch loss 2.0 is deprecated", "| loss | acc |", "loss 0.5 to 0.4"}) {
    CHECK_MESSAGE(!Log().read(line), std::string(line));
  }
}

TEST_CASE("an exact name beats a longer one and two longer ones draw one warning") {
  check_values({{"loss: 2.3 | load_balancing loss: 0.01", 2.3},
                {"Epoch 3 loss: 2.3 val loss: 9", 2.3},
                {"INFO loss=2.3 aux loss=9", 2.3},
                {"phase=train loss=2.3 aux loss=9", 2.3},
                {"lm loss: 2.3E+00 | loss scale: 1.0", 2.3}});
  const std::string megatron = "lm loss: 2.3 | load_balancing loss: 0.01";
  Log log;
  for (const std::string& line :
       Strings{megatron, "step 0: train loss 4.2, val loss 4.3", "训练loss：1.5，验证loss：2.5"}) {
    CHECK_FALSE(log.read(line));
  }
  REQUIRE(log.warnings.size() == 1);
  CHECK_HAS(log.warnings[0], "both `lm loss` and `load_balancing loss`");
  CHECK_HAS(log.warnings[0], "--metric 'lm loss'");
  CHECK(Log({.name = "lm loss"}).read(megatron) == 2.3);
  CHECK_FALSE(make_metric_reader({.name = "loss"})(megatron));
}

TEST_CASE("each doubt about a metric draws one warning") {
  struct Case {
    Strings lines;
    std::optional<double> value;
    std::string warning;
  };
  for (const Case& one :
       std::vector<Case>{{{"train loss: 1", "val loss: 2"}, 2, "`train loss` and `val loss`"},
                         {{"loss=0,53"}, std::nullopt, "decimal comma"},
                         {{"loss=1.2k"}, 1.2, "`k`"},
                         {{"loss=tensor([1,234])"}, 1, "only the first"},
                         {{"loss=1\rloss=2"}, 2, "`--use best`"}}) {
    INFO(one.warning);
    Log log({.name = "loss", .is_maximised = false, .takes_best = true});
    for (const std::string& line : one.lines) {
      log.read(line);
    }
    CHECK(log.read(one.lines.back()) == one.value);
    REQUIRE(log.warnings.size() == 1);
    CHECK_HAS(log.warnings[0], one.warning);
  }
}

TEST_CASE("a metric's pattern sees the whole line as a terminal showed it") {
  const auto read = [](const std::string& pattern, const std::string& line) {
    return Log({.name = "m", .pattern = pattern}).read(line);
  };
  CHECK(read(R"(loss\D*([\d.]+))", "loss \x1b[32m0.5") == 0.5);
  CHECK(read(R"(\x1b\[32m([\d.]+))", "9 \x1b[32m0.5") == 0.5);
  CHECK(read(R"(^loss (\S+))", "loss 0.9\rloss 0.5") == 0.5);
  CHECK(read(R"(tokens (\S+))", "tokens 1,200") == 1200);
  CHECK(read(R"(loss (\S+))", "loss 0.5 " + std::string(100'000, 'x')) == 0.5);
  CHECK_THROWS_WITH_AS(read("(a", ""), doctest::Contains("missing closing parenthesis"), Error);
}

TEST_CASE("a metric's pattern gives up on a line at its limit and says so once") {
  Log log({.name = "m", .pattern = R"((?:a+)+b(\d))"});
  CHECK_FALSE(log.read(std::string(60, 'a') + " b"));
  // No one offset of this line reaches the limit.
  CHECK_FALSE(log.read(repeated(std::string(18, 'a') + " b ", 50'000) + "ab1"));
  CHECK(log.read("aab7") == 7);
  REQUIRE(log.warnings.size() == 1);
  CHECK_HAS(log.warnings[0], "limit");
}

TEST_CASE("a metric's pattern matches as the standard library's ECMAScript does") {
  const Strings atoms{
      "a",       "1",           ".",   "\\.",      "\\d",    "\\D",   "\\w",   "\\s",     "\\S",
      "[a-e]",   "[^a]",        "[^]", "[]",       "[\\d.]", "[.e.]", "[:1:]", "[\\w-]",  "[a\\]]",
      "[[:d:]]", "[[:alpha:]]", "\\e", "\\A",      "\\h",    "\\v",   "\\x31", "\\u0061", "\\r",
      "\\:",     "]",           "}",   "(?:a|1e)", "\\K",    "[\\e]", "中"};
  const Strings repeats{"", "", "", "+", "*", "?", "+?", "{2}", "{1,2}", "++", "{1,2}+"};
  const Strings anchors{"", "", "", "", "^", "$", "\\b", "(?=1)", "(?!a)"};
  const Strings letters{"a", "a", "1", "1", "e", ".", " ", ":", "A", "h", "\r", "\v", "]", "中"};
  std::mt19937 random(13);
  const auto pick = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  const auto piece = [&] {
    const std::string atom = pick(atoms);
    return atom + pick(repeats);
  };
  int matches = 0;
  for (int round = test::rounds(1500, 100'000); round > 0; --round) {
    const std::string pattern =
        join({pick(anchors), piece(), "(", piece(), piece(), ")", pick(anchors)}, "");
    std::string text;
    for (int i = 0; i < 12; ++i) {
      text += pick(letters);
    }
    INFO(pattern << " on " << text);
    const Strings expected = groups_by_standard_library(pattern, text);
    matches += expected.empty() ? 0 : 1;
    REQUIRE(join(groups_by_pcre2(pattern, text), "|") == join(expected, "|"));
  }
  CHECK(matches > 20);
}

}  // namespace ml_task::sweep
