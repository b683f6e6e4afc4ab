# yaml-language-server: $schema=../../docs/schemas/policies.schema.json
version: 1
policies:
  - name: data-product-without-recovery-roles
    description: >
      A model that another domain reads names who detects a gap in it, who decides the recovery,
      who runs the backfill and who pays.
    help: Under meta.recovery, name a team for each of detects, decides, backfills and pays.
    select:
      kind: model
      used-by: {other-domain: true}
    require:
      meta: [recovery.detects, recovery.decides, recovery.backfills, recovery.pays]

  - name: other-domains-internal-model
    description: A model reads another domain's models only if they are public.
    help: Read one of that domain's public models, or ask its owner to publish this one.
    select: {kind: model}
    forbid:
      depends-on: {kind: model, other-domain: true, access: [private, protected]}
