# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: source-outside-staging
    description: Only staging models read sources.
    help: Read the source's staging model instead.
    select: {kind: model}
    except: {path: staging/}
    forbid:
      depends-on: {kind: source}

  - name: staging-reads-later-layer
    description: A staging model reads no intermediate model or mart.
    select: {kind: model, path: staging/}
    forbid:
      depends-on: {path: [intermediate/, marts/]}

  - name: staging-reads-staging
    description: A staging model reads sources and base models, and no other staging model.
    select: {kind: model, name: ^stg_}
    forbid:
      depends-on: {kind: model, name: ^stg_}

  - name: root-model
    description: Every model reads a source, a seed, a snapshot or another model.
    help: Replace hard-coded table names with ref() or source().
    select: {kind: model}
    require:
      depends-on: {kind: [model, seed, snapshot, source]}

  - name: unused-source
    description: Every source table is read by a model or a snapshot.
    severity: note
    select: {kind: source}
    require:
      used-by: {kind: [model, snapshot]}

  - name: exposure-on-view
    description: An exposure reads no view.
    select: {kind: exposure}
    forbid:
      depends-on: {materialized: [view, ephemeral]}
