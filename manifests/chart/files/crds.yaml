apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reseatpolicies.reseat.dev
spec:
  group: reseat.dev
  names:
    categories:
    - reseat
    kind: ReseatPolicy
    plural: reseatpolicies
    shortNames:
    - rsp
    singular: reseatpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replace
      name: Replace
      type: string
    - jsonPath: .status.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.availableReplicas
      name: Available
      type: integer
    - jsonPath: .status.maxUnavailable
      name: Budget
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.primaries[0]
      name: Primary
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A ReseatPolicy selects one group of replicas in its namespace and says when
          reseat may replace their volumes, and how carefully. Without a policy, reseat only
          moves or restores volumes, and only when a person asks.
        properties:
          spec:
            description: Which pods reseat may touch, and on what terms.
            properties:
              controllerId:
                default: default
                description: The reseat instance (its --controller-id) that acts on this policy.
                maxLength: 40
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              drainFor:
                default: 0s
                description: The pause between the pod leaving traffic and its removal.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                  rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
              hooks:
                default: []
                description: Questions that an operation must pass, and actions that it runs.
                items:
                  properties:
                    actions:
                      description: The operations that it applies to. Left out, it means all.
                      items:
                        enum:
                        - Delete
                        - Replace
                        - Restore
                        - Move
                        - Expand
                        type: string
                      maxItems: 5
                      minItems: 1
                      type: array
                    approval:
                      description: "Passes when a person adds the hook's name to the operation's `approved`. Write `approval: {}`."
                      nullable: true
                      properties:
                        groups:
                          description: >-
                            Only a member of one of these groups can approve. Left out, anyone who may edit
                            the operation can.
                          items:
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 16
                          minItems: 1
                          type: array
                        notRequester:
                          description: >-
                            Whoever asked for the operation cannot approve it. Where that is not known, two
                            people must.
                          type: boolean
                      type: object
                    at:
                      description: |-
                        When it runs: BeforeDrain (the pod still serves), BeforeRemove (the last stop before the
                        commit), BeforeStart (the pod is gone, and its successor is held back), AfterReady (the
                        successor has settled) or OnCancel (the operation has ended without success after an action).
                      enum:
                      - BeforeDrain
                      - BeforeRemove
                      - BeforeStart
                      - AfterReady
                      - OnCancel
                      type: string
                    exec:
                      description: >-
                        Passes when a command in the pod or a peer exits with 0. A failure holds the
                        operation and is retried.
                      nullable: true
                      properties:
                        command:
                          description: |-
                            The program and its arguments; no shell is involved. $(RESEAT_POD), $(RESEAT_NAMESPACE),
                            $(RESEAT_ACTION) and $(RESEAT_ORDINAL) are replaced.
                          items:
                            maxLength: 8192
                            type: string
                          maxItems: 64
                          minItems: 1
                          type: array
                        container:
                          description: The container. Left out, it is the one that kubectl exec would take.
                          maxLength: 63
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        showOutput:
                          description: >-
                            Put the end of its output into the operation's status, where every viewer can
                            read it.
                          type: boolean
                        target:
                          default: Pod
                          description: |-
                            Where it runs: Pod (the pod itself; at AfterReady its successor) or Peer (another Ready replica
                            with the same owner or primary).
                          enum:
                          - Pod
                          - Peer
                          type: string
                        timeout:
                          default: 1m
                          description: >-
                            How long it may take, at most 24h. Then a question is asked again, and an
                            action is reported.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                            rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
                      required:
                      - command
                      type: object
                    http:
                      description: >-
                        Passes when a GET to the pod or a peer answers 2xx. A failure holds the
                        operation and is retried.
                      nullable: true
                      properties:
                        expect:
                          description: Also require a field of the JSON answer to have a value.
                          nullable: true
                          properties:
                            equals:
                              description: "The value as a string. Numbers, booleans and null are compared as JSON writes them: \"0\", \"true\"."
                              maxLength: 256
                              type: string
                            field:
                              description: >-
                                The field's path, with dots between keys and array indexes, such as `status` or
                                `members.0.state`.
                              maxLength: 256
                              minLength: 1
                              type: string
                          required:
                          - equals
                          - field
                          type: object
                        path:
                          description: >-
                            The path, with a query if needed. It may use the variables of exec. Redirects
                            are not followed.
                          maxLength: 1024
                          pattern: ^/[-A-Za-z0-9._~!$&'()*+,;=:@%/?]*$
                          type: string
                        port:
                          description: The port, spoken to in plain HTTP.
                          format: uint16
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        target:
                          default: Pod
                          description: |-
                            Whom to ask: Pod (the pod itself; at AfterReady its successor) or Peer (another Ready replica
                            with the same owner or primary).
                          enum:
                          - Pod
                          - Peer
                          type: string
                        timeout:
                          default: 10s
                          description: How long one call may take, at most 1m.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                            rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
                      required:
                      - path
                      - port
                      type: object
                    invalidatesVolume:
                      description: >-
                        After this action the application cannot use the old volume again, so plan and
                        undo warn.
                      type: boolean
                    name:
                      description: >-
                        Names the hook in status. Listing it in an operation's `approved` passes the
                        hook.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    once:
                      description: |-
                        An action, not a question: its pass is recorded, and it never runs twice at the same time. If its
                        outcome is unknown and it may still be running, the operation waits for a person.
                      type: boolean
                  required:
                  - at
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: a hook has exactly one of http, exec and approval
                    rule: "[has(self.http), has(self.exec), has(self.approval)].exists_one(it, it)"
                  - message: the name budget is reserved for overriding the budget
                    rule: self.name != 'budget'
                  - message: an approval cannot have once, or be at OnCancel
                    rule: "!has(self.approval) || self.at != 'OnCancel' && !(has(self.once) && self.once)"
                  - message: at BeforeStart the pod is gone, so the target must be Peer
                    rule: >-
                      self.at != 'BeforeStart' || has(self.approval) || has(self.http) &&
                      self.http.target == 'Peer' || has(self.exec) && self.exec.target == 'Peer'
                  - message: "invalidatesVolume is for an action (once: true) that is not at OnCancel"
                    rule: "!(has(self.invalidatesVolume) && self.invalidatesVolume) || has(self.once) && self.once && self.at != 'OnCancel'"
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              keepVolumesFor:
                default: 24h
                description: >-
                  How long a replaced volume is kept for undo, up to the instance's --max-keep.
                  0s means no undo.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                  rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
              maxMovePause:
                default: 10m
                description: >-
                  How long a move may keep a replica down. If no successor has started by then,
                  it starts again on its old volumes.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                  rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
              maxUnavailable:
                default: 1
                description: |-
                  An operation starts only while fewer than this many other replicas are unready, missing or in
                  an operation. A number, or a percentage of the group that is rounded down, to at least 1.
                nullable: true
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number from 1, or a percentage from 1% to 100%
                  rule: "self == string(self) ? self.matches('^(100|[1-9][0-9]?)%$') : self >= 1 && self <= 1000000"
              move:
                default: never
                description: |-
                  When a pod's PVCs are given new volumes with the same data: never; on-request (someone
                  asks); on-node-retire (also when the node holding them is being retired, instead of replacing them).
                enum:
                - never
                - on-request
                - on-node-retire
                type: string
              moveRate:
                description: >-
                  How many bytes a second a move copies while the pod serves, such as 200Mi. Left
                  out, there is no limit.
                maxLength: 24
                nullable: true
                pattern: >-
                  ^([1-9][0-9]{0,14}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)$
                type: string
              nodeLossAfter:
                default: 10m
                description: >-
                  How long a volume's node must be deleted, or tainted out-of-service, to count
                  as lost.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                  rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
              paused:
                default: false
                description: Hold every operation that has not reached its commit.
                type: boolean
              primary:
                default:
                  guess: true
                description: How to tell the primary, which is emptied only with a person's approval.
                properties:
                  guess:
                    default: true
                    description: Without a selector, guess the primary from well-known labels and from Services.
                    type: boolean
                  selector:
                    description: Matches the primary among the group's pods. Not empty.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: Requirements that must all hold.
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              minLength: 1
                              type: string
                            operator:
                              description: In, NotIn, Exists or DoesNotExist.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: The values for In and NotIn.
                              items:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 64
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: In and NotIn need values; Exists and DoesNotExist take none
                            rule: >-
                              (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                              0)
                        maxItems: 32
                        type: array
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        description: Labels that must all be present with these values.
                        maxProperties: 32
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: the selector must not be empty
                      rule: >-
                        (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                        (has(self.matchExpressions) && size(self.matchExpressions) > 0)
                  switchover:
                    description: Makes another replica the primary before this one is taken down.
                    nullable: true
                    properties:
                      exec:
                        description: >-
                          The command. After it, another Ready replica has the same timeout to show as
                          the primary.
                        properties:
                          command:
                            description: |-
                              The program and its arguments; no shell is involved. $(RESEAT_POD), $(RESEAT_NAMESPACE),
                              $(RESEAT_ACTION) and $(RESEAT_ORDINAL) are replaced.
                            items:
                              maxLength: 8192
                              type: string
                            maxItems: 64
                            minItems: 1
                            type: array
                          container:
                            description: The container. Left out, it is the one that kubectl exec would take.
                            maxLength: 63
                            nullable: true
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          showOutput:
                            description: >-
                              Put the end of its output into the operation's status, where every viewer can
                              read it.
                            type: boolean
                          target:
                            default: Pod
                            description: |-
                              Where it runs: Pod (the pod itself; at AfterReady its successor) or Peer (another Ready replica
                              with the same owner or primary).
                            enum:
                            - Pod
                            - Peer
                            type: string
                          timeout:
                            default: 1m
                            description: >-
                              How long it may take, at most 24h. Then a question is asked again, and an
                              action is reported.
                            maxLength: 32
                            type: string
                            x-kubernetes-validations:
                            - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                              rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
                        required:
                        - command
                        type: object
                    required:
                    - exec
                    type: object
                type: object
              replace:
                default: never
                description: |-
                  When a pod's own PVCs are replaced. Each step includes those before it: never; on-request
                  (someone asks); on-node-loss (the node holding them is lost); on-node-retire (that node is
                  being retired); on-delete (whenever the pod goes through the deletion lifecycle).
                enum:
                - never
                - on-request
                - on-node-loss
                - on-node-retire
                - on-delete
                type: string
              retireTaints:
                default:
                - karpenter.sh/disrupted
                - ToBeDeletedByClusterAutoscaler
                description: >-
                  Taint keys that mark a node as retiring. Moves start at once; a running replica
                  is replaced only when it is evicted.
                items:
                  maxLength: 317
                  type: string
                maxItems: 32
                type: array
              selector:
                description: >-
                  The pods that share one budget; it may span StatefulSets. Not empty, and no
                  reseat.dev/ keys.
                properties:
                  matchExpressions:
                    description: Requirements that must all hold.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 64
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist take none
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: Labels that must all be present with these values.
                    maxProperties: 32
                    type: object
                type: object
                x-kubernetes-validations:
                - message: the selector must not be empty
                  rule: >-
                    (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                    (has(self.matchExpressions) && size(self.matchExpressions) > 0)
                - message: the selector must not use reseat.dev/ keys
                  rule: >-
                    (!has(self.matchLabels) || self.matchLabels.all(k,
                    !k.startsWith('reseat.dev/'))) && (!has(self.matchExpressions) || self.matchExpressions.all(e,
                    !e.key.startsWith('reseat.dev/')))
              settleFor:
                default: 1m
                description: |-
                  How long the successor must stay Ready before the next operation may start. An empty replica
                  is often Ready before it has caught up.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                  rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
              storage:
                description: |-
                  The class, size and growth of the replicas' PVCs. It overrides their templates, and allows expansions.
                  What cannot be expanded is moved, unless move is never.
                items:
                  properties:
                    claim:
                      description: >-
                        The name of a volumeClaimTemplate. For grow alone, it can also be the name of a
                        PVC.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    class:
                      description: The StorageClass of these PVCs, whatever the template says.
                      maxLength: 253
                      nullable: true
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    grow:
                      description: Grow a volume before it is full. The controller needs --prometheus-url.
                      nullable: true
                      properties:
                        at:
                          default: 80%
                          description: The share of its bytes or inodes in use at which a volume grows, from 1% to 99%.
                          maxLength: 3
                          pattern: ^[1-9][0-9]?%$
                          type: string
                        by:
                          default: 25%
                          description: "How much it grows: a share of its size from 1% to 999%, or a size such as 50Gi."
                          maxLength: 24
                          pattern: ^([1-9][0-9]{0,2}%|[1-9][0-9]{0,8}(M|G|T|Mi|Gi|Ti))$
                          type: string
                        upTo:
                          description: The size that it never grows beyond.
                          maxLength: 24
                          pattern: >-
                            ^([1-9][0-9]{0,14}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)$
                          type: string
                      required:
                      - upTo
                      type: object
                    size:
                      description: Their least size, such as 500Gi. A larger PVC stays as it is.
                      maxLength: 24
                      nullable: true
                      pattern: >-
                        ^([1-9][0-9]{0,14}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)$
                      type: string
                  required:
                  - claim
                  type: object
                  x-kubernetes-validations:
                  - message: give a class, a size or grow
                    rule: has(self.class) || has(self.size) || has(self.grow)
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - claim
                x-kubernetes-list-type: map
              trafficGate:
                default: false
                description: |-
                  Give new pods a readiness gate, which reseat closes to take a pod out of its Services before
                  removal. A new pod with the gate turns Ready only while reseat runs.
                type: boolean
              windows:
                description: >-
                  When an operation may start to take a serving replica down. Left out, it may at
                  any time.
                items:
                  properties:
                    duration:
                      description: How long it stays open, in elapsed time.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                        rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
                    schedule:
                      description: "When it opens, in the five fields of cron: minute, hour, day of month, month, day of week."
                      maxLength: 128
                      pattern: ^ *[^ ]+( +[^ ]+){4} *$
                      type: string
                    timeZone:
                      default: UTC
                      description: The schedule's time zone, such as Europe/Berlin.
                      maxLength: 64
                      type: string
                  required:
                  - duration
                  - schedule
                  type: object
                maxItems: 16
                type: array
            required:
            - selector
            type: object
            x-kubernetes-validations:
            - message: with primary.switchover, no hook can be named switchover
              rule: "!has(self.primary) || !has(self.primary.switchover) || !has(self.hooks) || self.hooks.all(it, it.name != 'switchover')"
          status:
            description: The group as reseat last saw it.
            nullable: true
            properties:
              availableReplicas:
                default: 0
                description: How many are Ready and in no operation.
                format: int64
                type: integer
              conditions:
                description: |-
                  Ready (the policy is in force), Conflict (another policy selects one of its pods),
                  BudgetAvailable (an operation on a healthy replica could start), with exec hooks
                  HooksRunnable (the namespace lets reseat exec), and with spec.storage StorageReady (every PVC has
                  its class and size) and GrowthActive (every PVC would grow when it has to).
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              maxUnavailable:
                default: 0
                description: "`spec.maxUnavailable` as a number."
                format: int64
                type: integer
              observedGeneration:
                default: 0
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              owners:
                description: >-
                  The owners that must not be forgotten when their pods go, each with the number
                  of pods that it is taken to want.
                items:
                  properties:
                    owner:
                      description: The pods' controlling owner.
                      properties:
                        apiVersion:
                          description: The owner's group and version.
                          type: string
                        kind:
                          description: The owner's kind.
                          type: string
                        name:
                          description: The owner's name.
                          type: string
                        uid:
                          description: The owner's UID.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      - uid
                      type: object
                    replicas:
                      description: The most pods that it has had since it was last taken to be scaled down.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    shortSince:
                      description: Since when it has had fewer.
                      nullable: true
                      type: string
                  required:
                  - owner
                  - replicas
                  type: object
                type: array
              primaries:
                description: |-
                  The replicas that were last seen to be primary. A recreated pod has lost its labels, so
                  one stays here while it is down, until another takes the role.
                items:
                  type: string
                type: array
              replicas:
                default: 0
                description: How many replicas the group should have.
                format: int64
                type: integer
              shards:
                description: |-
                  If it selects several StatefulSets, those that have had a primary, grouped by the primary that
                  serves them. Pods in different entries are never taken for copies of each other.
                items:
                  properties:
                    statefulSets:
                      description: The names of the StatefulSets that one primary serves.
                      items:
                        type: string
                      type: array
                  required:
                  - statefulSets
                  type: object
                type: array
              slots:
                description: The operations that hold a slot of the budget.
                items:
                  properties:
                    operation:
                      description: The PodOperation's name.
                      type: string
                    pod:
                      description: The pod it acts on.
                      type: string
                    uid:
                      description: The PodOperation's UID.
                      type: string
                  required:
                  - operation
                  - pod
                  - uid
                  type: object
                type: array
              storage:
                description: What reseat remembers about spec.storage.
                nullable: true
                properties:
                  atLimit:
                    description: Whether a PVC has reached `grow.upTo`.
                    type: boolean
                  declaredAt:
                    description: When reseat first saw that content.
                    type: string
                  digest:
                    description: Identifies the content of spec.storage.
                    type: string
                  full:
                    description: The PVCs whose last reading was past `grow.at`.
                    items:
                      properties:
                        bytes:
                          description: Its size at that time.
                          format: uint64
                          minimum: 0.0
                          type: integer
                        capacityBytes:
                          description: >-
                            The size of its file system in that reading. A later reading with the same is
                            out of date.
                          format: uint64
                          minimum: 0.0
                          type: integer
                        claim:
                          description: The PVC's name.
                          type: string
                      required:
                      - bytes
                      - capacityBytes
                      - claim
                      type: object
                    type: array
                  suspended:
                    description: >-
                      The PVCs for which the declared class and size, or growth, is suspended until
                      spec.storage changes.
                    items:
                      properties:
                        claim:
                          description: The PVC's name.
                          type: string
                        message:
                          description: What happened.
                          type: string
                        stopsRollout:
                          description: >-
                            Whether the other PVCs wait too, for as long as this one lacks its class or
                            size.
                          type: boolean
                        trigger:
                          description: "What is suspended: Declared (the class and size) or Growth."
                          enum:
                          - Request
                          - Label
                          - Eviction
                          - NodeLost
                          - NodeRetired
                          - Declared
                          - Growth
                          type: string
                      required:
                      - claim
                      - message
                      - trigger
                      type: object
                    type: array
                required:
                - declaredAt
                - digest
                type: object
            type: object
        required:
        - spec
        title: ReseatPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podoperations.reseat.dev
spec:
  group: reseat.dev
  names:
    categories:
    - reseat
    kind: PodOperation
    plural: podoperations
    shortNames:
    - podop
    singular: podoperation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pod
      name: Pod
      type: string
    - jsonPath: .spec.action
      name: Action
      type: string
    - jsonPath: .spec.trigger
      name: Trigger
      priority: 1
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A PodOperation takes one pod through the deletion lifecycle, and may replace
          its claims, move their data or put its kept volumes back. Labels, drains, node loss
          and the reseat command all work by creating one.
        properties:
          spec:
            description: >-
              What is asked for. Only `cancel`, `approved` and `approvals` can change later,
              and in a roll `podUID`.
            properties:
              action:
                description: |-
                  Delete (the pod only, unless its policy says on-delete), Replace (the pod and its own PVCs),
                  Move (the same, with their data copied), Expand (only grow the PVCs in `expand`) or Restore (put back the volumes that the last operation on this replica displaced).
                enum:
                - Delete
                - Replace
                - Restore
                - Move
                - Expand
                type: string
              approvals:
                description: >-
                  Who added each entry to `approved`. It is filled in likewise, and only ever
                  grows.
                items:
                  properties:
                    groups:
                      description: Those of their groups that the policy asks for.
                      items:
                        type: string
                      type: array
                    name:
                      description: The entry in `approved`.
                      maxLength: 63
                      type: string
                    user:
                      description: Who added it, by the API server's name for them.
                      type: string
                  required:
                  - name
                  - user
                  type: object
                maxItems: 128
                type: array
              approved:
                description: |-
                  Names of hooks that a person lets pass, `budget` to go ahead although too much is down, and
                  `primary` to empty the primary (`reseat.dev/primary` if a hook has that name).
                items:
                  maxLength: 63
                  type: string
                maxItems: 32
                type: array
              cancel:
                default: false
                description: |-
                  Cancel the operation. From the Removing phase on, it has an effect only while the API
                  server denies the operation's next write, or until one of the old PVCs of a Move is gone.
                type: boolean
              claimUIDs:
                description: >-
                  Without a podUID, in a roll and for a policy's storage, the UIDs of the PVCs
                  that it may delete or expand.
                items:
                  maxLength: 64
                  type: string
                maxItems: 64
                minItems: 1
                type: array
              claims:
                description: >-
                  Limits Replace, Move or Restore to these PVCs. Left out, it means all of the
                  pod's own.
                items:
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  type: string
                maxItems: 64
                minItems: 1
                type: array
              cold:
                description: "For Move: copy only once the pod has stopped, because the volume allows no second mount."
                type: boolean
              controllerId:
                description: |-
                  The reseat instance that acts if no policy selects the pod. That is possible for a requested Move,
                  Restore or Expand, by someone who may delete pods and PVCs in this namespace.
                maxLength: 40
                nullable: true
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              declaredAt:
                description: For the triggers Declared and Growth, the policy's status.storage.declaredAt.
                maxLength: 40
                nullable: true
                type: string
              destination:
                description: |-
                  What the new volumes are to be. What it leaves out comes, for Replace, from the claim template,
                  and for Move from the PVC.
                properties:
                  accessMode:
                    description: "For Move, their access mode: ReadWriteOnce, ReadWriteOncePod or ReadWriteMany."
                    enum:
                    - ReadWriteOnce
                    - ReadWriteOncePod
                    - ReadWriteMany
                    - null
                    nullable: true
                    type: string
                  claims:
                    description: Another class or size for single PVCs.
                    items:
                      properties:
                        class:
                          description: Its StorageClass.
                          maxLength: 253
                          nullable: true
                          type: string
                        name:
                          description: The PVC's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          description: Its size.
                          maxLength: 24
                          nullable: true
                          pattern: >-
                            ^([1-9][0-9]{0,17}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)?$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                  class:
                    description: Their StorageClass.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  node:
                    description: The node to make or find them on.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  size:
                    description: Their size, such as 500Gi.
                    maxLength: 24
                    nullable: true
                    pattern: >-
                      ^([1-9][0-9]{0,14}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)$
                    type: string
                  zone:
                    description: "For Move, the zone: a value of the node label topology.kubernetes.io/zone."
                    maxLength: 63
                    minLength: 1
                    nullable: true
                    type: string
                type: object
              expand:
                description: PVCs of the replica to grow where they are, before anything else is done.
                items:
                  properties:
                    name:
                      description: The PVC's name.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    size:
                      description: The size that it grows to.
                      maxLength: 24
                      pattern: >-
                        ^([1-9][0-9]{0,17}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)?$
                      type: string
                  required:
                  - name
                  - size
                  type: object
                maxItems: 64
                minItems: 1
                type: array
              inPlace:
                description: "For Replace: have the agent wipe the volumes, and use them again. There is no undo."
                type: boolean
              pod:
                description: >-
                  The replica's pod name, in this namespace. Left out, the operation is about
                  PVCs that no pod uses.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              podUID:
                description: |-
                  The pod's UID, so that a re-applied or restored operation cannot hit a later pod of that name.
                  Left out, the replica must have no pod, as after a scale-down.
                maxLength: 64
                minLength: 1
                type: string
              rehash:
                description: "For Move: read every file again once the pod has stopped, whatever its times say."
                type: boolean
              requestedBy:
                description: >-
                  Who created it. The webhook or the reseat command fills it in, and nobody can
                  give another's name.
                nullable: true
                type: string
              roll:
                description: |-
                  The roll that it belongs to. It then waits for its turn, and follows its replica: at
                  its turn, reseat sets podUID to the replica's present pod.
                nullable: true
                properties:
                  run:
                    description: The same on all operations that were created together.
                    maxLength: 63
                    minLength: 1
                    type: string
                  size:
                    description: How many those are. None starts while one is missing.
                    format: uint32
                    minimum: 0.0
                    type: integer
                required:
                - run
                - size
                type: object
              trigger:
                default: Request
                description: |-
                  What opened the operation. Until its commit, any trigger but Request must still apply, or the
                  operation is cancelled.
                enum:
                - Request
                - Label
                - Eviction
                - NodeLost
                - NodeRetired
                - Declared
                - Growth
                type: string
              volumes:
                description: |-
                  For Restore, the kept volumes to put back, with those that were replaced together with them.
                  Left out, it means the latest.
                items:
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  type: string
                maxItems: 64
                minItems: 1
                type: array
            required:
            - action
            type: object
            x-kubernetes-validations:
            - message: pod is immutable
              rule: has(self.pod) == has(oldSelf.pod) && (!has(self.pod) || self.pod == oldSelf.pod)
            - message: roll is immutable
              rule: >-
                has(self.roll) == has(oldSelf.roll) && (!has(self.roll) || self.roll ==
                oldSelf.roll)
            - message: expand is immutable
              rule: >-
                has(self.expand) == has(oldSelf.expand) && (!has(self.expand) || self.expand ==
                oldSelf.expand)
            - message: inPlace is immutable
              rule: >-
                has(self.inPlace) == has(oldSelf.inPlace) && (!has(self.inPlace) ||
                self.inPlace == oldSelf.inPlace)
            - message: claims is immutable
              rule: >-
                has(self.claims) == has(oldSelf.claims) && (!has(self.claims) || self.claims ==
                oldSelf.claims)
            - message: volumes is immutable
              rule: >-
                has(self.volumes) == has(oldSelf.volumes) && (!has(self.volumes) ||
                self.volumes == oldSelf.volumes)
            - message: claimUIDs is immutable
              rule: >-
                has(self.claimUIDs) == has(oldSelf.claimUIDs) && (!has(self.claimUIDs) ||
                self.claimUIDs == oldSelf.claimUIDs)
            - message: destination is immutable
              rule: >-
                has(self.destination) == has(oldSelf.destination) && (!has(self.destination) ||
                self.destination == oldSelf.destination)
            - message: rehash is immutable
              rule: >-
                has(self.rehash) == has(oldSelf.rehash) && (!has(self.rehash) || self.rehash ==
                oldSelf.rehash)
            - message: cold is immutable
              rule: >-
                has(self.cold) == has(oldSelf.cold) && (!has(self.cold) || self.cold ==
                oldSelf.cold)
            - message: controllerId is immutable
              rule: >-
                has(self.controllerId) == has(oldSelf.controllerId) && (!has(self.controllerId)
                || self.controllerId == oldSelf.controllerId)
            - message: declaredAt is immutable
              rule: >-
                has(self.declaredAt) == has(oldSelf.declaredAt) && (!has(self.declaredAt) ||
                self.declaredAt == oldSelf.declaredAt)
            - message: podUID is immutable
              rule: >-
                has(self.roll) || has(self.podUID) == has(oldSelf.podUID) && (!has(self.podUID)
                || self.podUID == oldSelf.podUID)
            - message: a roll is made of requests that are about claims
              rule: "!has(self.roll) || self.trigger == 'Request' && self.action != 'Delete'"
            - message: only a Replace without a destination takes inPlace
              rule: "!has(self.inPlace) || self.action == 'Replace' && !has(self.destination)"
            - message: Expand needs expand, which is only for a roll or a policy's storage
              rule: "has(self.expand) ? has(self.roll) || has(self.declaredAt) : self.action != 'Expand'"
            - message: >-
                declaredAt belongs to the triggers Declared and Growth, which only expand or
                move
              rule: "self.trigger in ['Declared', 'Growth'] ? has(self.declaredAt) && self.action in ['Expand', 'Move'] : !has(self.declaredAt)"
            - message: action is immutable
              rule: self.action == oldSelf.action
            - message: trigger is immutable
              rule: self.trigger == oldSelf.trigger
            - message: Delete takes no claims
              rule: self.action != 'Delete' || !has(self.claims)
            - message: only Restore takes volumes
              rule: self.action == 'Restore' || !has(self.volumes)
            - message: only Replace and Move take a destination
              rule: self.action in ['Replace', 'Move'] || !has(self.destination)
            - message: only Move takes rehash, cold, a zone and an accessMode
              rule: >-
                self.action == 'Move' || !(has(self.rehash) || has(self.cold) ||
                has(self.destination) && (has(self.destination.zone) || has(self.destination.accessMode)))
            - message: pod is required, unless the operation names claims and has no podUID
              rule: has(self.pod) || (has(self.claims) && !has(self.podUID))
            - message: >-
                podUID is required, unless a Restore that has no pod names its volumes, or a
                Move its claimUIDs
              rule: >-
                has(self.podUID) || ((has(self.volumes) || (self.action == 'Move' ||
                has(self.roll)) && has(self.claimUIDs)) && self.trigger == 'Request') ||
                has(self.claimUIDs) && self.trigger in ['NodeRetired', 'Declared']
            - message: >-
                claimUIDs is only for an operation without a podUID, in a roll, or for a
                policy's storage
              rule: >-
                has(self.roll) || has(self.declaredAt) || !has(self.podUID) ||
                !has(self.claimUIDs)
          status:
            description: How far the operation is, and the exact objects it may touch.
            nullable: true
            properties:
              absent:
                description: "What it waits for to come back: its Policy, or an Owner that wants its replica."
                enum:
                - Owner
                - Policy
                - null
                nullable: true
                type: string
              absentSince:
                description: Since when it has waited for that.
                nullable: true
                type: string
              approvalsAnnounced:
                description: How many of `spec.approvals` have had their Event.
                format: uint16
                maximum: 65535.0
                minimum: 0.0
                type: integer
              cause:
                description: Why it rolled back.
                type: string
              claims:
                description: The PVCs that it deletes, with their volumes.
                items:
                  properties:
                    copy:
                      description: For Move, the volume that the data is copied to.
                      nullable: true
                      properties:
                        name:
                          description: The object's name.
                          type: string
                        uid:
                          description: The object's UID.
                          type: string
                      required:
                      - name
                      - uid
                      type: object
                    name:
                      description: The PVC's name.
                      type: string
                    replacement:
                      description: >-
                        In a hand-over, the PVC that reseat creates in its place, ready for kubectl
                        create.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    restore:
                      description: For Restore, the kept volume that is put back.
                      nullable: true
                      properties:
                        name:
                          description: The object's name.
                          type: string
                        uid:
                          description: The object's UID.
                          type: string
                      required:
                      - name
                      - uid
                      type: object
                    spare:
                      description: >-
                        The spare volume that was chosen on the destination's node, or with inPlace its
                        own.
                      nullable: true
                      properties:
                        name:
                          description: The object's name.
                          type: string
                        uid:
                          description: The object's UID.
                          type: string
                      required:
                      - name
                      - uid
                      type: object
                    uid:
                      description: >-
                        The PVC's UID, or empty if there was none. No PVC that is not listed is ever
                        deleted.
                      type: string
                    volume:
                      description: The volume bound to it, which is kept.
                      nullable: true
                      properties:
                        name:
                          description: The object's name.
                          type: string
                        uid:
                          description: The object's UID.
                          type: string
                      required:
                      - name
                      - uid
                      type: object
                  required:
                  - name
                  - uid
                  type: object
                type: array
              committedAt:
                description: When it committed.
                nullable: true
                type: string
              conditions:
                description: Committed (it passed its commit) and Complete (it reached a final phase).
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              controllerId:
                description: The reseat instance that runs it.
                type: string
              copy:
                description: How far a Move's copy is.
                nullable: true
                properties:
                  afterHooks:
                    description: Whether the pass that follows the BeforeRemove hooks has been ordered.
                    type: boolean
                  asRoot:
                    default: false
                    description: Whether the movers run as root, and not as the workload's user.
                    type: boolean
                  attempt:
                    default: 0
                    description: How often the movers have been replaced.
                    format: uint16
                    maximum: 65535.0
                    minimum: 0.0
                    type: integer
                  catchUpMillis:
                    default: 0
                    description: |-
                      How long the last pass is expected to take, in milliseconds: as long as the latest pass over an
                      earlier copy, without its waits for moveRate.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  digest:
                    description: >-
                      The BLAKE3 digest of contents and metadata on which both movers agreed after
                      the last pass.
                    nullable: true
                    type: string
                  done:
                    default: false
                    description: Whether that pass has finished.
                    type: boolean
                  doneBytes:
                    default: 0
                    description: How many of those the latest pass knows to be on the new volumes.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  failedAtBytes:
                    description: The most bytes that any of those passes had done.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  failures:
                    default: 0
                    description: How many passes and movers have failed since one finished.
                    format: uint16
                    maximum: 65535.0
                    minimum: 0.0
                    type: integer
                  files:
                    default: 0
                    description: The files, folders and links that the latest pass has found.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  from:
                    description: The node that the old volumes are read on.
                    nullable: true
                    type: string
                  last:
                    default: false
                    description: Whether that is the last pass, which runs once the pod has stopped.
                    type: boolean
                  mode:
                    default: Live
                    description: |-
                      Live (passes while the pod serves, then a last one), Cold (one pass once the pod has
                      stopped) or Unused (one pass, and there is no pod).
                    enum:
                    - Live
                    - Cold
                    - Unused
                    type: string
                  notEmpty:
                    description: Whether a new volume was found to hold other data.
                    type: boolean
                  notKept:
                    description: What the latest pass could not reproduce on the new volumes.
                    items:
                      properties:
                        example:
                          description: One of them, as PVC/PATH.
                          type: string
                        files:
                          description: How many files and folders lack it.
                          format: uint64
                          minimum: 0.0
                          type: integer
                        what:
                          description: What the new volumes lack.
                          enum:
                          - InodeFlags
                          - ExtentSizeHints
                          - PreallocatedSpace
                          - Holes
                          - Reflinks
                          - TrustedAttributes
                          - Nfs4Acls
                          - RootFolderMetadata
                          - TrustedAttributesIfAny
                          - SecurityLabels
                          - Sockets
                          type: string
                      required:
                      - example
                      - files
                      - what
                      type: object
                    type: array
                  paired:
                    default: false
                    description: Whether the present movers have been given a pass.
                    type: boolean
                  pass:
                    default: 0
                    description: The number of the latest pass that was ordered.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  passMillis:
                    default: 0
                    description: How long the latest pass has run, in milliseconds.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  passSentBytes:
                    default: 0
                    description: The bytes that have travelled in the latest pass.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  passes:
                    default: 0
                    description: How many passes have finished.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  pauseMillis:
                    description: The milliseconds from stoppedAt until a successor was first seen Ready.
                    format: uint64
                    minimum: 0.0
                    nullable: true
                    type: integer
                  previousSentBytes:
                    default: 0
                    description: The bytes that travelled in the pass before it.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  rehashMillis:
                    description: With rehash, how long a pass took that read everything again.
                    format: uint64
                    minimum: 0.0
                    nullable: true
                    type: integer
                  sentBytes:
                    default: 0
                    description: The bytes that have travelled in all passes.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  stoppedAt:
                    description: When the pod was told to stop; maxMovePause counts from here.
                    nullable: true
                    type: string
                  to:
                    description: The node that the new volumes are written on.
                    nullable: true
                    type: string
                  totalBytes:
                    default: 0
                    description: The bytes of data in them.
                    format: uint64
                    minimum: 0.0
                    type: integer
                  unreadable:
                    description: What the latest pass could not read. It is present from the first read error on.
                    nullable: true
                    properties:
                      files:
                        default: 0
                        description: >-
                          How many files, folders and block volumes the latest pass could not read in
                          full.
                        format: uint64
                        minimum: 0.0
                        type: integer
                      losses:
                        default: []
                        description: What it could not read, up to 200 entries.
                        items:
                          properties:
                            bytes:
                              description: The range, such as 4096-8191, or "all".
                              type: string
                            error:
                              description: What the system reported.
                              type: string
                            file:
                              description: PVC/PATH, or the PVC alone for a block volume.
                              type: string
                          required:
                          - bytes
                          - error
                          - file
                          type: object
                        type: array
                      more:
                        default: 0
                        description: |-
                          How many entries did not fit. The sender's log has them all, and after the last pass so has the
                          file reseat-unreadable-UID.txt on the new volume.
                        format: uint64
                        minimum: 0.0
                        type: integer
                    type: object
                  updatedAt:
                    default: "1970-01-01T00:00:00Z"
                    description: When this record last changed.
                    type: string
                  used:
                    description: >-
                      Whether a pod may have written to the new volumes. From then on, the move
                      cannot roll back.
                    type: boolean
                  warm:
                    default: false
                    description: Whether another pass would not make the last one shorter.
                    type: boolean
                  withdrawing:
                    description: >-
                      Set while a rollback deletes the new PVCs, until it has proved that no pod has
                      used them.
                    type: boolean
                  written:
                    default: false
                    description: >-
                      Whether the new volumes were found empty, so that whatever they hold is this
                      move's.
                    type: boolean
                type: object
              denied:
                description: >-
                  Set while the API server denies its next write. Then it can be cancelled
                  although it has committed.
                type: boolean
              downAtCommit:
                description: >-
                  The other replicas that were down at the commit. It does not wait for these to
                  come back.
                items:
                  type: string
                nullable: true
                type: array
              drainedAt:
                description: >-
                  When the pod was first seen out of traffic and free of holds; drainFor counts
                  from here.
                nullable: true
                type: string
              failedWhileDeleted:
                description: >-
                  Set if a move or an undo was deleted first and failed then. It keeps its
                  finalizer, and so its fence.
                type: boolean
              fence:
                description: >-
                  The PVC names that it is handing over. The admission policy reseat-ID-fence
                  refuses any other PVC of such a name.
                items:
                  properties:
                    claim:
                      description: The name of a PVC in this namespace.
                      type: string
                    volume:
                      description: |-
                        The only volumeName that a new PVC of that name may have. If it is empty, the PVC must have
                        none, and its label reseat.dev/created-by must be this operation's UID.
                      type: string
                  required:
                  - claim
                  - volume
                  type: object
                type: array
              hooks:
                description: The hooks that it has reached. The one that holds it comes last.
                items:
                  properties:
                    at:
                      default: BeforeDrain
                      description: Its point.
                      enum:
                      - BeforeDrain
                      - BeforeRemove
                      - BeforeStart
                      - AfterReady
                      - OnCancel
                      type: string
                    attempts:
                      description: How often it was called.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    endedAt:
                      description: When its last call ended.
                      nullable: true
                      type: string
                    exitCode:
                      description: The exit code of its last command.
                      format: int32
                      nullable: true
                      type: integer
                    message:
                      description: Why it has not passed.
                      type: string
                    name:
                      description: The hook's name in the policy, or `switchover`.
                      type: string
                    output:
                      description: With showOutput, the end of what its last command wrote.
                      type: string
                    run:
                      description: An action's latest run, recorded before it starts.
                      nullable: true
                      properties:
                        deadline:
                          description: When its timeout ends.
                          type: string
                        leaderSince:
                          description: >-
                            When the leader that runs it was elected. A later leader cannot learn how it
                            ended.
                          type: string
                        lost:
                          description: Set while its outcome is unknown, and it may still be running.
                          type: boolean
                        node:
                          description: That pod's node. Only its kubelet can confirm that the pod has stopped.
                          nullable: true
                          type: string
                        pod:
                          description: The pod that it runs in.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            uid:
                              description: The object's UID.
                              type: string
                          required:
                          - name
                          - uid
                          type: object
                        restarts:
                          additionalProperties:
                            format: uint32
                            minimum: 0.0
                            type: integer
                          description: The containers that it may run in, each with its restart count at the start.
                          type: object
                      required:
                      - deadline
                      - leaderSince
                      - pod
                      type: object
                    state:
                      description: |-
                        Pending, Running (an action), Overdue (an action that has run past its timeout), Failed (it
                        is retried), Passed, Skipped (by a person) or ApprovalNeeded.
                      enum:
                      - Pending
                      - Running
                      - Overdue
                      - Failed
                      - Passed
                      - Skipped
                      - ApprovalNeeded
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              interruptions:
                description: >-
                  How often a check has sent it back to Queued after the pod had left traffic.
                  Each time it waits longer to start again.
                format: uint16
                maximum: 65535.0
                minimum: 0.0
                type: integer
              keepUntil:
                description: "Until when the displaced volumes are kept for undo. Absent: they are not kept."
                nullable: true
                type: string
              message:
                description: The reason in a sentence, with what would unblock it.
                type: string
              node:
                description: The node that the pod ran on or, without one, that has its volumes.
                nullable: true
                type: string
              owner:
                description: The pod's controlling owner.
                nullable: true
                properties:
                  apiVersion:
                    description: The owner's group and version.
                    type: string
                  kind:
                    description: The owner's kind.
                    type: string
                  name:
                    description: The owner's name.
                    type: string
                  uid:
                    description: The owner's UID.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                - uid
                type: object
              phase:
                default: Queued
                description: |-
                  Queued, Draining, Removing (past the commit), Recovering, and then
                  Succeeded, Cancelled or Refused. A Move has Copying before Draining, and may have RollingBack.
                enum:
                - Queued
                - Copying
                - Draining
                - Removing
                - RollingBack
                - Recovering
                - Succeeded
                - Cancelled
                - Refused
                type: string
              phaseSince:
                description: When the current phase began.
                nullable: true
                type: string
              policy:
                description: The policy that consented.
                type: string
              reason:
                description: One word for what it waits for, or why it ended.
                type: string
              rolledBack:
                description: "Set once it has begun to roll back after its commit: its PVCs get their old volumes again."
                type: boolean
              siblings:
                description: >-
                  For an owner other than a StatefulSet, the UIDs of its pods at the commit. None
                  of them is the successor.
                items:
                  type: string
                type: array
              squatterUID:
                description: >-
                  The UID of a later pod of the same name that was scheduled with a pinned PVC,
                  and is evicted too.
                nullable: true
                type: string
              successor:
                description: The pod that took the place of the removed one.
                nullable: true
                properties:
                  name:
                    description: The pod's name.
                    type: string
                  readySince:
                    description: When reseat saw it turn Ready; settleFor counts from here.
                    nullable: true
                    type: string
                  uid:
                    description: The pod's UID.
                    type: string
                required:
                - name
                - uid
                type: object
              terms:
                description: >-
                  What the policy last asked of a successor. It applies while that policy does
                  not exist.
                nullable: true
                properties:
                  hooks:
                    description: The hooks that matter after the commit.
                    items:
                      properties:
                        actions:
                          description: The operations that it applies to. Left out, it means all.
                          items:
                            enum:
                            - Delete
                            - Replace
                            - Restore
                            - Move
                            - Expand
                            type: string
                          maxItems: 5
                          minItems: 1
                          type: array
                        approval:
                          description: "Passes when a person adds the hook's name to the operation's `approved`. Write `approval: {}`."
                          nullable: true
                          properties:
                            groups:
                              description: >-
                                Only a member of one of these groups can approve. Left out, anyone who may edit
                                the operation can.
                              items:
                                maxLength: 256
                                minLength: 1
                                type: string
                              maxItems: 16
                              minItems: 1
                              type: array
                            notRequester:
                              description: >-
                                Whoever asked for the operation cannot approve it. Where that is not known, two
                                people must.
                              type: boolean
                          type: object
                        at:
                          description: |-
                            When it runs: BeforeDrain (the pod still serves), BeforeRemove (the last stop before the
                            commit), BeforeStart (the pod is gone, and its successor is held back), AfterReady (the
                            successor has settled) or OnCancel (the operation has ended without success after an action).
                          enum:
                          - BeforeDrain
                          - BeforeRemove
                          - BeforeStart
                          - AfterReady
                          - OnCancel
                          type: string
                        exec:
                          description: >-
                            Passes when a command in the pod or a peer exits with 0. A failure holds the
                            operation and is retried.
                          nullable: true
                          properties:
                            command:
                              description: |-
                                The program and its arguments; no shell is involved. $(RESEAT_POD), $(RESEAT_NAMESPACE),
                                $(RESEAT_ACTION) and $(RESEAT_ORDINAL) are replaced.
                              items:
                                maxLength: 8192
                                type: string
                              maxItems: 64
                              minItems: 1
                              type: array
                            container:
                              description: The container. Left out, it is the one that kubectl exec would take.
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            showOutput:
                              description: >-
                                Put the end of its output into the operation's status, where every viewer can
                                read it.
                              type: boolean
                            target:
                              default: Pod
                              description: |-
                                Where it runs: Pod (the pod itself; at AfterReady its successor) or Peer (another Ready replica
                                with the same owner or primary).
                              enum:
                              - Pod
                              - Peer
                              type: string
                            timeout:
                              default: 1m
                              description: >-
                                How long it may take, at most 24h. Then a question is asked again, and an
                                action is reported.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                                rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
                          required:
                          - command
                          type: object
                        http:
                          description: >-
                            Passes when a GET to the pod or a peer answers 2xx. A failure holds the
                            operation and is retried.
                          nullable: true
                          properties:
                            expect:
                              description: Also require a field of the JSON answer to have a value.
                              nullable: true
                              properties:
                                equals:
                                  description: "The value as a string. Numbers, booleans and null are compared as JSON writes them: \"0\", \"true\"."
                                  maxLength: 256
                                  type: string
                                field:
                                  description: >-
                                    The field's path, with dots between keys and array indexes, such as `status` or
                                    `members.0.state`.
                                  maxLength: 256
                                  minLength: 1
                                  type: string
                              required:
                              - equals
                              - field
                              type: object
                            path:
                              description: >-
                                The path, with a query if needed. It may use the variables of exec. Redirects
                                are not followed.
                              maxLength: 1024
                              pattern: ^/[-A-Za-z0-9._~!$&'()*+,;=:@%/?]*$
                              type: string
                            port:
                              description: The port, spoken to in plain HTTP.
                              format: uint16
                              maximum: 65535.0
                              minimum: 1.0
                              type: integer
                            target:
                              default: Pod
                              description: |-
                                Whom to ask: Pod (the pod itself; at AfterReady its successor) or Peer (another Ready replica
                                with the same owner or primary).
                              enum:
                              - Pod
                              - Peer
                              type: string
                            timeout:
                              default: 10s
                              description: How long one call may take, at most 1m.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                                rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
                          required:
                          - path
                          - port
                          type: object
                        invalidatesVolume:
                          description: >-
                            After this action the application cannot use the old volume again, so plan and
                            undo warn.
                          type: boolean
                        name:
                          description: >-
                            Names the hook in status. Listing it in an operation's `approved` passes the
                            hook.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        once:
                          description: |-
                            An action, not a question: its pass is recorded, and it never runs twice at the same time. If its
                            outcome is unknown and it may still be running, the operation waits for a person.
                          type: boolean
                      required:
                      - at
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: a hook has exactly one of http, exec and approval
                        rule: "[has(self.http), has(self.exec), has(self.approval)].exists_one(it, it)"
                      - message: the name budget is reserved for overriding the budget
                        rule: self.name != 'budget'
                      - message: an approval cannot have once, or be at OnCancel
                        rule: "!has(self.approval) || self.at != 'OnCancel' && !(has(self.once) && self.once)"
                      - message: at BeforeStart the pod is gone, so the target must be Peer
                        rule: >-
                          self.at != 'BeforeStart' || has(self.approval) || has(self.http) &&
                          self.http.target == 'Peer' || has(self.exec) && self.exec.target == 'Peer'
                      - message: "invalidatesVolume is for an action (once: true) that is not at OnCancel"
                        rule: "!(has(self.invalidatesVolume) && self.invalidatesVolume) || has(self.once) && self.once && self.at != 'OnCancel'"
                    maxItems: 16
                    type: array
                  selector:
                    description: The pods of the replica group.
                    properties:
                      matchExpressions:
                        description: Requirements that must all hold.
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              minLength: 1
                              type: string
                            operator:
                              description: In, NotIn, Exists or DoesNotExist.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: The values for In and NotIn.
                              items:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 64
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: In and NotIn need values; Exists and DoesNotExist take none
                            rule: >-
                              (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                              0)
                        maxItems: 32
                        type: array
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        description: Labels that must all be present with these values.
                        maxProperties: 32
                        type: object
                    type: object
                  settleFor:
                    description: How long the successor must stay Ready.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
                      rule: self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')
                required:
                - selector
                - settleFor
                type: object
              triggerCleared:
                description: >-
                  Set once the trigger of a cancelled or refused operation has cleared, so that
                  it may fire again.
                type: boolean
              wipeBegun:
                description: Set once a wipe in place has begun. From then on it cannot roll back.
                type: boolean
              withoutPolicy:
                description: Set if no policy selects the pod, so that it runs with the defaults.
                type: boolean
            type: object
        required:
        - spec
        title: PodOperation
        type: object
    served: true
    storage: true
    subresources:
      status: {}
