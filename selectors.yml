selectors:
  - name: build
    description: Everything but the unit tests, which check the SQL and not the data.
    default: true
    definition: &build
      union: ["package:silic", {exclude: ["test_type:unit"]}]
  - name: evaluate
    description: A build that also scores every method on the labels, into `evaluation`.
    definition: *build
