#!/bin/sh
# In a throw-away copy of the demo, one team renames a column that another team reads.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R "$root/fixtures/demo/." "$copy"
cd "$copy"
git init --quiet
git add .
git -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgsign=false commit --quiet --no-verify --message demo

printf '\nBefore it touches a column, the Orders team asks: pipelint impact fct_orders.total\n\n'
"${PIPELINT:-$root/build/pipelint}" impact fct_orders.total

model=analytics/models/orders/fct_orders.sql
git show "HEAD:$model" | sed 's/orders\.total,/orders.total as order_total,/' > "$model"
printf '\nNow it renames the column all the same, and runs: pipelint check --base HEAD\n\n'
"${PIPELINT:-$root/build/pipelint}" check --base HEAD --fail-on never
