# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: dag-without-owner
    description: Every DAG has an owner, in default_args or in CODEOWNERS.
    select: {kind: dag}
    require: {owner: .+}

  - name: untagged-dag
    description: Every DAG has a tag.
    select: {kind: dag}
    require: {tag: .+}

  - name: task-without-retries
    description: Every task that does work sets retries, itself or through default_args.
    select: {kind: task}
    except: {operator: [EmptyOperator, DummyOperator]}
    require: {argument: retries}
