selectors:
  - name: evaluate
    description: A whole build that also scores every method on the labels, into `evaluation`.
    definition: "package:silic"
