// Writing YAML.

#include <random>

#include "tests/support/documents.hpp"

namespace ml_task::test {

TEST_CASE("document: YAML is written in the layout of the vendor's exports") {
  CHECK(to_yaml(yaml_tree("{a: 1, b: 'yes', c: [], d: {}, e: null, 'f g': [x, {h: 1, i: {j: 2}}], "
                          "k: \"l\\n\\n m\\n\", n: \"o\\np\"}")) ==
        "a: 1\n"
        "b: \"yes\"\n"
        "c: []\n"
        "d: {}\n"
        "e:\n"
        "\"f g\":\n"
        "    - x\n"
        "    - h: 1\n"
        "      i:\n"
        "          j: 2\n"
        "k: |\n"
        "    l\n"
        "\n"
        "     m\n"
        "n: |-\n"
        "    o\n"
        "    p\n");
}

TEST_CASE("document: any text is read back as it was written") {
  const Strings pieces{"a",  " ",  "\n",  "\n",   "\t",     "\r",     "\"",     "'",  "\\", "#",
                       ": ", "- ", "---", "\x01", "\u2028", "\uFEFF", "\u00A0", "：", "?",  "|"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (std::size_t left = random() % 7; left > 0; --left) {
      text += pieces[random() % pieces.size()];
    }
    Node document = Node::of_mapping();
    document.add("value", Node::of_text(text));
    document.add("list", Node::of_list({Node::of_text(text)}));
    INFO(to_yaml(document));
    CHECK(same_content(yaml_tree(to_yaml(document)), document));
  }
}

}  // namespace ml_task::test
