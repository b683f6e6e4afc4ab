# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: undescribed-model
    description: Every model, snapshot and seed has a description.
    select: {kind: [model, snapshot, seed]}
    require: {description: true}

  - name: undescribed-source
    description: Every source table has a description.
    select: {kind: source}
    require: {description: true}

  - name: undescribed-public-column
    description: Every column of a public model has a description.
    select:
      kind: column
      parent: {access: public}
    require: {description: true}
