// What a repository promises about its data outside dbt, and how changes reach it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "base/hash.h"

namespace pipelint::contracts {

// A column, or a part of one.
struct Field {
  Located<std::string> name;  // as the table spells it: an ODCS physicalName, if there is one
  std::string logical_name;   // an ODCS `name`

  // An ODCS logicalType, or JSON Schema types in sorted order: "integer or string". Empty when not stated.
  Located<std::string> type;
  Located<std::string> physical_type;  // ODCS only
  std::string format;                  // JSON Schema only: "date-time"

  bool required = false;
  bool allows_null = false;  // JSON Schema only
  Span pii;                  // the tag or classification that marks it; unset when none does

  std::vector<Field> fields;  // of an object; an array has one, named "[]"
  bool is_complete = true;    // false when it may have fields that are not here
  Span closed;                // `additionalProperties: false`
};

struct Contract {
  enum class Format : uint8_t { Odcs, JsonSchema };

  Format format = Format::Odcs;
  FileId file;
  Located<std::string> id;
  Located<std::string> version;  // empty when it has none
  std::string status;            // in lower case
  Located<std::string> team;     // the team's name, or its owner's or first member's
  std::string domain;
  bool has_time_types = true;  // false before ODCS 3.1, in which `date` stood for timestamps and times too
  std::vector<Field> tables;   // a JSON Schema has one
};

struct AvroField {
  Located<std::string> name;
  std::vector<std::string> aliases;
  size_t type = 0;  // in AvroSchema::types
  Span type_span;
  bool has_default = false;
};

struct AvroType {
  enum class Kind : uint8_t { Unknown, Primitive, Record, Enum, Fixed, Array, Map, Union };

  Kind kind = Kind::Unknown;  // Unknown for a name that another file defines
  Located<std::string> name;  // without its namespace; "long" for a primitive
  std::string space;          // its namespace
  std::vector<std::string> aliases;
  std::string logical_type;  // "date", "decimal(10, 2)"
  std::vector<AvroField> fields;
  std::vector<std::string> symbols;
  bool has_default = false;   // of an enum
  std::string size;           // of a fixed
  std::vector<size_t> parts;  // a union's branches, or the one type of an array's items or a map's values
};

struct AvroSchema {
  FileId file;
  std::vector<AvroType> types;  // the whole schema first
};

// A connector's setting: absent, unknown (`${...}`, a template) or known.
struct Setting {
  Span span;  // the key and its value; unset when absent
  std::optional<std::string> value;

  // Nothing when it is unknown.
  std::optional<std::string> or_default(const std::string& fallback) const { return span ? value : fallback; }
};

// Where a connector runs, which decides what a host such as `postgres` or `localhost` is.
struct Network {
  std::string kubernetes_namespace;
  std::string
      stack;  // the nearest folder above its file that holds a Compose or Kustomize file, at any depth
  size_t stack_files = 0;  // how many such files there are to choose from
};

// A Debezium connector for Postgres.
struct Connector {
  std::string name;  // else its topic prefix, else its file's stem
  Span span;         // its class
  Setting host;
  Setting port;
  Setting slot;
  Setting drop_slot_on_stop;
  Setting heartbeat_interval;
  Setting heartbeat_query;
  Network network;

  // These are false also when it is not known.
  bool streams = false;                  // it goes on after its snapshot, and so has a slot
  bool advances_on_events_only = false;  // nothing but what it sends moves its slot on

  bool is_stopped = false;
};

// Any connector that carries changes to or from Kafka, with its settings as they are written.
struct ConnectorConfig {
  enum class Kind : uint8_t { Debezium, SnowflakeSink, IcebergSink };

  Kind kind = Kind::Debezium;
  std::string name;
  Span span;  // its class
  StringMap<Setting> settings;

  Setting setting(std::string_view key) const;
};

struct Topic {
  std::string name;
  Span span;                      // of its retention
  std::optional<double> seconds;  // for which it keeps a message; nothing when that is for ever
};

// Nothing when the retention is no number.
std::optional<Topic> make_topic(std::string name, const Located<std::string>& retention_ms,
                                std::string_view cleanup_policy);

// A Soda check that fails on the first bad row of the whole table.
struct SodaCheck {
  enum class Kind : uint8_t { NotNull, Unique, Reference };

  Kind kind = Kind::NotNull;
  std::string table;  // in lower case and without its schema, like the columns
  std::vector<std::string> columns;
  Span span;
};

// All in the order of their files.
struct Repository {
  std::vector<Contract> contracts;
  std::vector<AvroSchema> avro_schemas;
  std::vector<Connector> connectors;
  std::vector<ConnectorConfig> configs;
  std::vector<Topic> topics;
  std::vector<SodaCheck> soda_checks;
  std::vector<Unseen> unseen;
  bool contracts_complete = true;  // false when a file that seems to be a contract could not be read
};

}  // namespace pipelint::contracts
