# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: untested-primary-key
    description: Every model has a uniqueness test.
    select: {kind: model}
    except: {materialized: ephemeral}
    require: {test: unique|unique_combination_of_columns|primary_key}
