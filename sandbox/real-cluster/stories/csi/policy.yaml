# Old volumes expire at once, so that a part can check that none is left.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata: {name: ledger}
spec:
  selector: {matchLabels: {app: ledger}}
  move: on-node-retire
  replace: on-request
  settleFor: 1s
  keepVolumesFor: 2s
