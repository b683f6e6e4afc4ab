#include "lang/sql/rows/rows.h"

#include "base/text.h"
#include "lang/sql/placeholder.h"
#include "support/catch.h"

namespace pipelint::sql {
namespace {

// In a query, `KEYED` is a table whose `id` is unique and never null. Nothing is known of any other.
struct Tables : TableColumns, TableRows {
  Presence has_column(TableId /*table*/, std::string_view /*name*/) const override { return Presence::Maybe; }
  std::string_view name_of(uint32_t /*placeholder*/) const override { return "keyed"; }
  bool is_unique(TableId table, const std::vector<std::string>& columns) override {
    return table && has_item(columns, "id");
  }
  bool is_never_null(TableId table, std::string_view column) override { return table && column == "id"; }
};

struct Asked {
  explicit Asked(std::string_view query)
      : text(replace_all(query, "KEYED", placeholder_text(PlaceholderKind::Relation, 0))) {}

  std::string text;
  Tables tables;
  Plan plan{text, Dialect::Snowflake, tables};
  Inquiry inquiry;
};

bool has_key(std::string_view query, const std::vector<std::string>& columns = {"k"}) {
  Asked asked(query);
  return is_unique(asked.plan, columns, asked.tables, asked.inquiry) && !asked.inquiry.made_assumption;
}

bool is_filled(std::string_view query) {
  Asked asked(query);
  return is_never_null(asked.plan, "k", asked.tables, asked.inquiry);
}

std::string filters_of(std::string_view query) {
  Asked asked(query);
  std::vector<std::string> texts;
  for (const Filter& filter : losses_of(asked.plan, "k", asked.inquiry).filters)
    texts.push_back(asked.text.substr(filter.range.begin, filter.range.end - filter.range.begin));
  return join(texts, "; ");
}

TEST_CASE("grouping and deduplication make a key") {
  CHECK(has_key("select a as k, sum(b) as s from t group by 1"));
  CHECK(has_key("select date_trunc('day', t.a) as k, max(b) as m from t group by date_trunc('day', a)"));
  CHECK(has_key("select a as k, 'x' as c, count(*) as n from t group by all"));
  CHECK(has_key("select distinct a as k, upper(a) as u from t"));
  CHECK(has_key("select distinct a as k, current_timestamp() as loaded_at from t"));
  CHECK(has_key("select distinct on (a) a as k, b from t"));
  CHECK(has_key("select * from t qualify row_number() over (partition by k order by b) = 1"));
  CHECK(
      has_key("with r as (select *, row_number() over (partition by a order by b) as n from t) "
              "select a as k from r where n = 1"));
  CHECK(has_key("select md5(a || '-' || b) as k from (select a, b from t group by a, b)"));
  CHECK(has_key("select row_number() over (order by a) as k from t"));
  CHECK(has_key("select max(a) as k from t"));

  CHECK_FALSE(has_key("select a as k, b from t group by 1, 2"));
  CHECK_FALSE(has_key("select a as k from t group by rollup (a)"));
  CHECK_FALSE(has_key("select distinct a as k, b from t"));
  CHECK_FALSE(has_key("select * from t qualify rank() over (partition by k order by b) = 1"));
  CHECK_FALSE(has_key("select * from t qualify row_number() over (partition by k, a order by b) = 1"));
  CHECK_FALSE(has_key("select * from t qualify row_number() over (partition by k order by b) <= 2"));
  CHECK_FALSE(has_key("select a::date as k from (select a from t group by a)"));
  CHECK_FALSE(has_key("select max(a) over () as k from t"));
}

TEST_CASE("a key lasts through joins that find one row, and through no others") {
  CHECK(has_key("select a.id as k from KEYED a left join KEYED b on b.id = a.parent"));
  CHECK(has_key(
      "select a.id as k from KEYED a join (select o, sum(n) as n from t group by o) s on s.o = a.id"));
  CHECK(has_key("select a.id as k, a.name from KEYED a join t on t.o = a.id group by a.id, a.name"));
  CHECK(has_key("select coalesce(a.id, b.id) as k from KEYED a full join KEYED b on a.id = b.id"));
  CHECK(has_key("select a.id as k, f.index as i from KEYED a, lateral flatten(a.tags) f", {"k", "i"}));

  CHECK_FALSE(has_key("select b.id as k from KEYED a join KEYED b on b.id = a.parent"));
  CHECK_FALSE(has_key("select a.id as k from KEYED a left join t on t.o = a.id"));
  CHECK_FALSE(has_key("select a.id as k from KEYED a, lateral flatten(a.tags) f"));
  CHECK_FALSE(has_key("select id as k, unnest(tags) as tag from KEYED"));
}

TEST_CASE("a union keeps a key only beside a column that tells its branches apart") {
  const std::string_view query =
      "select id as k, 'a' as side from KEYED union all select id, 'b' as s from KEYED";
  CHECK(has_key(query, {"k", "side"}));
  CHECK_FALSE(has_key(query));
}

TEST_CASE("a question that meets a hole says so") {
  Asked asked("select k from " + placeholder_text(PlaceholderKind::Hole));
  CHECK_FALSE(is_unique(asked.plan, {"k"}, asked.tables, asked.inquiry));
  CHECK(asked.inquiry.met_unknown);
}

TEST_CASE("filters, inner joins and tested inputs leave no null") {
  CHECK(is_filled("select * from (select * from t where k is not null)"));
  CHECK(is_filled("select date_trunc('day', a) as k from t where a >= '2024-01-01'"));
  CHECK(is_filled("select t.a as k from t join u on u.b = t.a"));
  CHECK(is_filled("select coalesce(a, id) as k from KEYED"));
  CHECK(is_filled("select case when a then 1 else 2 end as k from t"));

  CHECK(is_filled("select md5(to_json(object_construct(*))) as k from t"));
  CHECK(is_filled("select encode(digest(coalesce(a, ''), 'sha1'), 'hex') as k from t"));
  CHECK(is_filled("select t.a as k from t left join u on u.b = t.a where lower(u.state) <> 'off'"));
  CHECK(is_filled("select t.a as k from t left join u on u.b = t.a join v on v.c = u.c"));
  CHECK_FALSE(
      is_filled("select t.a as k from t left join u on u.b = t.a where coalesce(u.state, '') <> 'off'"));
  CHECK_FALSE(is_filled("select t.a as k from t left join u on u.b = t.a group by 1 having max(u.c) > 0"));
  CHECK_FALSE(is_filled("select k from t where k is null"));
  CHECK_FALSE(is_filled("select k from t where k > 0 or a"));
  CHECK_FALSE(is_filled("select t.a as k from t left join u on u.b = t.a"));
  CHECK_FALSE(is_filled("select b.id as k from t left join KEYED b on b.id = t.a"));
  CHECK_FALSE(is_filled("select case when a then 1 end as k from t"));
  CHECK_FALSE(is_filled("select id as k from KEYED union all select null as k"));
}

TEST_CASE("only a filter that can drop a key's value is a loss") {
  CHECK(filters_of("with c as (select * from t where open) select a as k from c where 1 = 1 and b > 0") ==
        "b > 0; open");
  CHECK(filters_of("select a as k from t where a is not null and b is not null") == "b is not null");
  CHECK(filters_of(
            "select k from (select k, row_number() over (partition by k order by a) as n from t) where n = 1")
            .empty());
  CHECK(filters_of("select t.k from t left join (select * from u where open) v on v.k = t.k and v.n = 1")
            .empty());
}

}  // namespace
}  // namespace pipelint::sql
