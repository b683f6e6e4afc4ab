# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: one-name-two-meanings
    description: Public models of two domains give a column name one type and one meaning.
    help: Agree on its type and share a doc block, or give one of the two another name.
    select:
      kind: column
      parent: {kind: model, access: public}
    except: {name: '^(id|name|type|status|description|created_at|updated_at)$'}
    forbid:
      conflicts-with: {other-domain: true, parent: {access: public}}
