#include "lang/sql/words.h"

#include <bit>
#include <string>

#include "base/text.h"

namespace pipelint::sql {
namespace {

constexpr std::string_view kReservedWords =
    "and as between case distinct else from having in intersect is join like not on or select then union "
    "using when where with ";
constexpr std::string_view kNiladicWords =
    "current_catalog current_database current_date current_datetime current_path current_role "
    "current_schema current_time current_timestamp current_user localtime localtimestamp session_user "
    "sysdate systimestamp system_user current_user_id current_aws_account current_namespace ";
constexpr std::string_view kOtherKeywords =
    "qualify into returning group order connect cluster distribute sort limit offset window fetch start "
    "for settings except minus full left inner outer cross end natural right null true false interval prior "
    "connect_by_root all collate";

}  // namespace

WordSet::WordSet(std::string_view words_between_spaces) {
  constexpr size_t kSlotsPerWord = 8;
  const std::vector<std::string_view> words = split(words_between_spaces, ' ');
  slots_.resize(std::bit_ceil(words.size() * kSlotsPerWord));
  mask_ = slots_.size() - 1;
  for (const std::string_view word : words) slots_[slot_of(Spelling(word))] = Spelling(word);
}

WordClass class_of(Spelling word) {
  static const WordSet keywords(std::string(kReservedWords).append(kNiladicWords).append(kOtherKeywords));
  if (!keywords.contains(word)) return WordClass::Ordinary;
  static const WordSet reserved(kReservedWords);
  return reserved.contains(word) ? WordClass::Reserved : WordClass::Keyword;
}

bool is_reserved(std::string_view word) { return class_of(Spelling(word)) == WordClass::Reserved; }

bool is_rare_keyword(std::string_view word, Dialect dialect) {
  static const WordSet of_all(
      "any asymmetric collate cube default delete escape except fetch for format grouping insert into json "
      "lateral limit local merge national of offset only ordinality overlaps percent recursive repeatable "
      "returning rollup row rows similar some symmetric table tablesample ties unique update values varying "
      "window within "
      "without ignore respect filter qualify");
  static const WordSet of_snowflake(
      "asof before changes connect identifier match_condition match_recognize minus nocycle pivot prior "
      "procedure "
      "regexp rename replace resample rlike sample top unpivot exclude");
  static const WordSet of_big_query(
      "aggregation_threshold anonymization corresponding differential_privacy graph_table hash lookup "
      "match_recognize model outer "
      "pivot replace struct unpivot");
  static const WordSet of_postgres(
      "cycle document materialized nfc nfd nfkc nfkd normalized operator search setof variadic");
  static const WordSet of_redshift("approximate connect exclude minus operator pivot prior top unpivot");
  static const WordSet of_databricks(
      "anti distribute div identifier minus partition pivot regexp rlike semi sort stream struct transform "
      "unpivot watermark");
  static const WordSet of_trino("corresponding function keep match match_recognize session");
  static const WordSet of_duck_db(
      "anti asof columns describe exclude glob key lambda materialized operator pivot pivot_longer "
      "pivot_wider positional rename "
      "replace sample semi show struct summarize unpivot variadic");
  static const WordSet of_others(
      "all apply array contains final force global loop member mod option prewhere settings siblings sounds "
      "straight_join unsigned use xor");
  const auto is_of = [&](Dialect own, const WordSet& words) {
    return (dialect == own || dialect == Dialect::Unknown) && words.contains(word);
  };
  return of_all.contains(word) || is_of(Dialect::Snowflake, of_snowflake) ||
         is_of(Dialect::BigQuery, of_big_query) || is_of(Dialect::Postgres, of_postgres) ||
         is_of(Dialect::Redshift, of_redshift) || is_of(Dialect::Databricks, of_databricks) ||
         is_of(Dialect::Trino, of_trino) || is_of(Dialect::DuckDb, of_duck_db) ||
         is_of(Dialect::Unknown, of_others);
}

bool is_clause_word(std::string_view word) {
  static const WordSet words("cross end full group inner left natural order right");
  return words.contains(word);
}

std::string_view misspelt_keyword(std::string_view word) {
  constexpr size_t kShortest = 4;
  if (word.size() < kShortest || is_reserved(word) || is_clause_word(word)) return {};
  for (const std::string_view keyword : {"select", "distinct", "from", "where", "group", "having", "order",
                                         "union", "join", "inner", "between", "partition", "qualify"}) {
    if (!word.starts_with(keyword) && edit_distance(word, keyword) == 1) return keyword;
  }
  return {};
}

bool is_date_part(std::string_view word) {
  static const WordSet words(
      "millennium millennia century centuries decade decades year years y yy yyy yyyy yr yrs isoyear quarter "
      "quarters q qtr qtrs month months mm mon mons week weeks w wk ww woy wy isoweek weekiso week_iso "
      "weekofyear weekofyeariso yearofweek yearofweekiso day days d dd dayofmonth dayofweek dayofweekiso "
      "dayofweek_iso weekday weekday_iso dow dow_iso isodow dw dw_iso dayofyear yearday doy dy hour hours h "
      "hh "
      "hr hrs minute minutes m mi min mins n second seconds s ss sec secs millisecond milliseconds ms msec "
      "microsecond microseconds us usec nanosecond nanoseconds ns nsec nanosec nsecond epoch epoch_second "
      "epoch_seconds epoch_millisecond epoch_milliseconds epoch_microsecond epoch_microseconds "
      "epoch_nanosecond epoch_nanoseconds timezone_hour timezone_minute tzh tzm millisec millisecs "
      "millisecon msecs "
      "msecond mseconds microsec microsecs usecs usecond useconds nanosecs nsecs nseconds iso_week isowk "
      "isoww qq mcs tzoffset woy_iso weekofyear_iso yearofweek_iso year_month day_hour day_minute day_second "
      "hour_minute hour_second minute_second");
  return words.contains(word);
}

bool is_type_name(std::string_view word) {
  static const WordSet words(
      "bigint bignumeric binary bool boolean bytea bytes char date datetime decimal double float float4 "
      "float8 float64 int int2 int4 int8 int64 int256 integer json jsonb number numeric nvarchar real "
      "smallint string text time timestamp timestamp_ltz timestamp_ntz timestamp_tz timestamptz tinyint "
      "uint256 uuid varbinary varchar variant");
  return words.contains(word);
}

bool is_niladic(std::string_view word) {
  static const WordSet words(kNiladicWords);
  return words.contains(word);
}

bool is_pseudo_column(std::string_view word) {
  static const WordSet words(
      "user level rownum rowid ctid oid tableoid xmin xmax cmin cmax _partitiontime _partitiondate "
      "_table_suffix _file_name _metadata window session_window default all _change_type "
      "_change_timestamp _change_sequence_number _rescued_data grouping__id input__file__name insertxid "
      "deletexid connect_by_isleaf connect_by_iscycle ora_rowscn sessiontimezone dbtimezone curdate utc_date "
      "utc_time utc_timestamp _part _part_offset _partition_id _shard_num _table auto inf nan");
  return words.contains(word) || word.find('$') != std::string_view::npos;
}

bool is_argument_keyword(std::string_view word) {
  static const WordSet words(
      "nfc nfd nfkc nfkd sunday monday tuesday wednesday thursday friday saturday signed unsigned");
  return words.contains(word) || is_date_part(word) || is_type_name(word);
}

}  // namespace pipelint::sql
