# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: model-without-owner-meta
    description: Every model names its owner in meta.
    select: {kind: model}
    require: {meta: owner}

  - name: source-without-owner-meta
    description: Every source table names its owner in meta.
    select: {kind: source}
    require: {meta: owner}
