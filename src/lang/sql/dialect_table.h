// What each dialect reads differently, and what it refuses. Dialect::Unknown stands for any of them, so it
// refuses only what they all do. A dialect is left out of a row of refusals wherever there is doubt.
#pragma once

#include <initializer_list>

#include "lang/sql/dialect.h"

namespace pipelint::sql {

class Dialects {
 public:
  constexpr Dialects(std::initializer_list<Dialect> members) {
    for (const Dialect member : members) bits_ |= 1U << static_cast<unsigned>(member);
  }
  constexpr bool has(Dialect dialect) const { return (bits_ >> static_cast<unsigned>(dialect) & 1U) != 0; }

 private:
  unsigned bits_ = 0;
};

namespace dialects {

using enum Dialect;

inline constexpr Dialects kAll{Snowflake, BigQuery, Postgres, Redshift, Databricks, Trino, DuckDb, Unknown};

// Text.
inline constexpr Dialects kSlashComments{Snowflake, Unknown};
inline constexpr Dialects kNestedComments{Postgres, Databricks, DuckDb};
inline constexpr Dialects kMayNestComments{Redshift, Unknown};
inline constexpr Dialects kDoubleQuotedStrings{BigQuery, Databricks};
inline constexpr Dialects kPlainBackslash{Postgres, Trino, DuckDb};
inline constexpr Dialects kLeadingDateParts{Snowflake, Redshift, Unknown};
inline constexpr Dialects kQuotedDateParts{Postgres, Trino, DuckDb};
inline constexpr Dialects kKeywordColumns{Databricks, Unknown};            // `select from, to from t`
inline constexpr Dialects kKeywordAliases{Postgres, Databricks, Unknown};  // `select 1 case, 2`
inline constexpr Dialects kBetweenIsName{Postgres, Databricks, DuckDb, Unknown};
inline constexpr Dialects kPartitionIsName{Databricks, Trino, Unknown};  // of a window
inline constexpr Dialects kQualifyIsName{Postgres, Redshift, Databricks, Trino, Unknown};
inline constexpr Dialects kReturningIsName{Snowflake, BigQuery, Redshift, Databricks, Trino, Unknown};
inline constexpr Dialects kWithExpressions{BigQuery, Unknown};  // `with(n as a + 1, n * n)`
inline constexpr Dialects kPartialWhens{Trino, Unknown};        // `case a when > 1 then`
inline constexpr Dialects kNullHasFields{DuckDb, Unknown};
inline constexpr Dialects kStringAliases{DuckDb, Databricks, Unknown};
inline constexpr Dialects kBracketsMayFollow{Snowflake, Databricks, Unknown};
inline constexpr Dialects kEmptySchema{Snowflake, Redshift, Unknown};  // `database..table`
inline constexpr Dialects kEmptyElements{Snowflake, Unknown};          // `[1,,2]`
inline constexpr Dialects kBareSubqueries{Snowflake, Unknown};         // `f(a, select b)`
inline constexpr Dialects kAliasedArguments{Snowflake, Databricks, Unknown};

// Precedence. Elsewhere `^` is a power, and every operator that is not of arithmetic binds looser than `+`.
inline constexpr Dialects kConcatIsProduct{BigQuery};
inline constexpr Dialects kConcatIsSum{Databricks};
inline constexpr Dialects kRankedBitOperators{BigQuery, Databricks};

// Names.
inline constexpr Dialects kNoDottedFields{Snowflake, Postgres};
inline constexpr Dialects kQuotesKeepCase{Snowflake, Postgres, Redshift, Unknown};
inline constexpr Dialects kCastKeepsName{Postgres, Redshift};
inline constexpr Dialects kNumberedValues{Snowflake, Postgres};
inline constexpr Dialects kListNamesAllColumns{Trino, Databricks};
inline constexpr Dialects kUnnestsPaths{BigQuery, Redshift};
inline constexpr Dialects kAliasNamesElement{BigQuery, Postgres};
inline constexpr Dialects kPivotNamesByText{BigQuery, Databricks, DuckDb};
inline constexpr Dialects kChecksUnusedCtes{Postgres, Trino};
inline constexpr Dialects kSeesLaterCtes{Snowflake, Unknown};
inline constexpr Dialects kSubqueryLeaksTables{Snowflake, Unknown};      // when it has no alias
inline constexpr Dialects kItemsMayExpand{Databricks, DuckDb, Unknown};  // `explode(map)`, `unnest(struct)`
inline constexpr Dialects kUsingPrefersLeft{Snowflake, Unknown};  // for every column that both sides have
inline constexpr Dialects kUsingLeavesTables{Trino};              // `t.*` lacks the columns of a USING
inline constexpr Dialects kChangeRepeatsTarget{Snowflake, Redshift,
                                               Unknown};  // `update t set ... from t join u`
inline constexpr Dialects kGroupsByPrimaryKey{Postgres, Unknown};

// Where an alias of the select list is out of reach.
inline constexpr Dialects kNoAliasesInItems{BigQuery, Postgres, Trino};
inline constexpr Dialects kNoLaterAliasesInItems{BigQuery, Postgres, Databricks, Trino, DuckDb};
inline constexpr Dialects kNoAliasesInFilters{BigQuery, Postgres, Databricks, Trino};  // ON and WHERE
inline constexpr Dialects kNoAliasesInGroupBy{Trino};
inline constexpr Dialects kNoAliasesInHaving{Postgres, Trino};

// Refusals of syntax.
inline constexpr Dialects kNoCommaAfterItems{Postgres, Databricks, Trino};
inline constexpr Dialects kNoCommaAfterLists{BigQuery, Postgres, Databricks, Trino};
inline constexpr Dialects kNoCommaAfterOrder{BigQuery, Postgres, Redshift, Databricks, Trino};
inline constexpr Dialects kNoCommaAfterCtes{BigQuery, Postgres, Databricks, Trino};
inline constexpr Dialects kStrictCteList{BigQuery, Postgres, Redshift, Databricks, Trino, DuckDb};
inline constexpr Dialects kCteNeedsAs{BigQuery, Postgres, Redshift, Trino, DuckDb};
inline constexpr Dialects kNoEmptySelect{Snowflake, BigQuery, Trino, DuckDb};
inline constexpr Dialects kJoinNeedsCondition{Postgres, Redshift, Trino, DuckDb};
inline constexpr Dialects kBranchOrderNeedsBrackets{BigQuery, Postgres, Databricks, Trino, DuckDb};
inline constexpr Dialects kUnionNeedsQuantifier{BigQuery};
inline constexpr Dialects kNoAdjacentStrings{Snowflake, Trino};
inline constexpr Dialects kNoAdjacentStringsOnALine{Postgres, DuckDb};
inline constexpr Dialects kNoFromFirst{Snowflake, Postgres, Redshift, Trino};
inline constexpr Dialects kNoQualify{Postgres, Trino};
inline constexpr Dialects kNoColonCast{BigQuery};
inline constexpr Dialects kNoEmptyIn{Snowflake, BigQuery, Postgres, Redshift, Databricks, Trino};
inline constexpr Dialects kNoReservedAfterAs{Snowflake, BigQuery, Trino};
inline constexpr Dialects kReservesClauseWords{BigQuery, Postgres, Redshift, Trino, DuckDb};
inline constexpr Dialects kCommentMustEnd{BigQuery, Postgres, Redshift, Databricks, Trino, DuckDb};

// Refusals of meaning.
inline constexpr Dialects kNoDuplicateColumns{Snowflake, BigQuery, Postgres, Redshift, Databricks, Trino};
inline constexpr Dialects kNoDuplicateTables{BigQuery, Postgres, Redshift};
inline constexpr Dialects kRepeatedNameIsAmbiguous{BigQuery, Postgres, Redshift, Trino};
inline constexpr Dialects kColumnsBeforeAliases{BigQuery, Postgres, Trino, DuckDb};  // in items, ON and WHERE
inline constexpr Dialects kNoOuterAggregateInFilter{Snowflake, Postgres, Redshift, Databricks, DuckDb};
inline constexpr Dialects kNoWindowInHaving{Snowflake, BigQuery, Postgres, Redshift, Trino, DuckDb};
inline constexpr Dialects kNoNestedWindows{BigQuery, Postgres, Trino, DuckDb};

}  // namespace dialects
}  // namespace pipelint::sql
