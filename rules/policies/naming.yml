# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: staging-name
    description: A staging model's name starts with stg_ or base_.
    select: {kind: model, path: staging/}
    require: {name: ^(stg|base)_}

  - name: intermediate-name
    description: An intermediate model's name starts with int_.
    select: {kind: model, path: intermediate/}
    require: {name: ^int_}

  - name: mart-name
    description: A mart's name starts with fct_ or dim_.
    select: {kind: model, path: marts/}
    require: {name: ^(fct|dim)_}

  - name: misplaced-staging-model
    description: A model whose name starts with stg_ lies in a staging folder.
    select: {kind: model, name: ^stg_}
    require: {path: staging/}
