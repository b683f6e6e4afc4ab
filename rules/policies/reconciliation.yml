# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: merged-entity-without-reconciliation
    description: A model that merges one entity from several domains has a test that compares it with them.
    help: Add a test that reads both, such as relationships from each source, or a singular test of their counts.
    select:
      kind: model
      merges: {kind: [model, snapshot, seed, source]}
    require: {reconciled: true}
