#pragma once

#include <rapidjson/prettywriter.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>

#include "report/output.hpp"

namespace kernscope::report {

/// Gives RapidJSON an Output to write to.
struct JsonStream {
  using Ch = char;
  void Put(char letter) const { out.put(letter); }
  static void Flush() {}
  // RapidJSON 1.1 uses this before it declares its own.
  friend void PutUnsafe(JsonStream& stream, char letter) { stream.Put(letter); }

  Output& out;
};

/// Text must be valid UTF-8. It is written as ASCII, so that none of it can steer a terminal.
template <typename Writer>
class JsonFields {
 public:
  explicit JsonFields(JsonStream& stream) : writer_(stream), out_(stream.out) {}

  void key(std::string_view name) { value(name); }

  template <typename Value>
  void field(std::string_view name, const Value& content) {
    key(name);
    value(content);
  }

  void value(std::string_view text) {
    // RapidJSON decodes and encodes each letter, and hardly any text needs that.
    if (std::ranges::all_of(text, is_plain)) {
      writer_.RawValue("", 0, rapidjson::kStringType);
      out_.put('"');
      out_.write(text);
      out_.put('"');
    } else {
      writer_.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
    }
  }
  void value(std::same_as<bool> auto truth) { writer_.Bool(truth); }
  void value(std::signed_integral auto number) { writer_.Int64(number); }
  void value(double number) { writer_.Double(number); }
  void value(std::nullopt_t /*unknown*/) { writer_.Null(); }

  template <typename Value>
  void value(const std::optional<Value>& known) {
    known ? value(*known) : value(std::nullopt);
  }

  /// A number that is already spelled out.
  void number(std::string_view digits) {
    writer_.RawValue("", 0, rapidjson::kNumberType);
    out_.write(digits);
  }

  void object(const auto& write_fields) {
    writer_.StartObject();
    write_fields();
    writer_.EndObject();
  }

  void object(std::string_view name, const auto& write_fields) {
    key(name);
    object(write_fields);
  }

  void array(std::string_view name, const auto& write_items) {
    key(name);
    writer_.StartArray();
    write_items();
    writer_.EndArray();
  }

 protected:
  Writer writer_;

 private:
  static bool is_plain(char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  }

  Output& out_;
};

/// An object on one line.
class JsonRow
    : public JsonFields<rapidjson::Writer<JsonStream, rapidjson::UTF8<>, rapidjson::ASCII<>>> {
 public:
  using JsonFields::JsonFields;

  void restart(JsonStream& stream) { writer_.Reset(stream); }
};

/// An indented document whose arrays have one row a line, which suits both people and grep.
class JsonDocument
    : public JsonFields<
          rapidjson::PrettyWriter<JsonStream, rapidjson::UTF8<>, rapidjson::ASCII<>>> {
 public:
  explicit JsonDocument(JsonStream& stream) : JsonFields(stream), stream_(stream), row_(stream) {
    writer_.SetIndent(' ', 1);
  }

  /// Calls `write_fields` with a JsonRow.
  void row(const auto& write_fields) {
    writer_.RawValue("", 0, rapidjson::kObjectType);
    row_.restart(stream_);
    row_.object([&] { write_fields(row_); });
  }

  /// Calls `write_fields` with a JsonRow and each item.
  void rows(std::string_view name, const auto& items, const auto& write_fields) {
    array(name, [&] {
      for (const auto& item : items) row([&](JsonRow& json) { write_fields(json, item); });
    });
  }

 private:
  JsonStream& stream_;
  JsonRow row_;
};

}  // namespace kernscope::report
