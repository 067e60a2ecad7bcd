#include "loader/base/json_writer.hpp"

namespace cublas_lazy::json {

Value string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string written = "\"";
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    const auto byte = static_cast<unsigned char>(text[0]);
    if (length == 0) {
      written += "\\ufffd";
    } else if (byte < 0x20 || byte == 0x7f) {
      written += {'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 0xf]};
    } else {
      if (byte == '"' || byte == '\\') written += '\\';
      written += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return {written + "\""};
}

Value object(const std::vector<Member>& members) {
  std::vector<std::string> items;
  items.reserve(members.size());
  for (const auto& [key, value] : members)
    items.push_back(concat(string(key).text, ":", value.text));
  return {concat("{", join(items, ","), "}")};
}

}  // namespace cublas_lazy::json
