#include "lang/sql/types.h"

#include "base/text.h"
#include "lang/sql/words.h"

namespace pipelint::sql {
namespace {

enum class Family { Other, Text, Number, Boolean, Date, Timestamp };

Family family_of(std::string_view written) {
  static const WordSet text("text string varchar char character nvarchar nchar bpchar");
  static const WordSet number(
      "int integer bigint smallint tinyint int2 int4 int8 int64 number numeric bignumeric decimal float "
      "float4 "
      "float8 float64 double real");
  const std::string type = to_lower(trim(written));
  if (contains(type, "[") || contains(type, "array")) return Family::Other;
  const std::string_view word = std::string_view(type).substr(0, type.find_first_of(" ("));
  if (text.contains(word)) return Family::Text;
  if (number.contains(word)) return Family::Number;
  if (word == "bool" || word == "boolean") return Family::Boolean;
  if (word == "date") return Family::Date;
  return word.starts_with("timestamp") || word == "datetime" ? Family::Timestamp : Family::Other;
}

}  // namespace

bool are_unlike_types(std::string_view a, std::string_view b) {
  const Family first = family_of(a);
  const Family second = family_of(b);
  return first != second && first != Family::Other && second != Family::Other;
}

}  // namespace pipelint::sql
