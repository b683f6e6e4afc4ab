# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: source-without-freshness
    description: Every source table has a freshness check.
    select: {kind: source}
    require: {freshness: true}
