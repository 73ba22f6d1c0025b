# Wakeline reads the answers by their labels, so keep those as they are.
name: Decision
description: Something decided, which stays open until the work that it affects has taken it up.
labels: [$label]
body:
  - type: textarea
    id: goal
    attributes:
      label: Goal
      description: What was decided, and why?
    validations:
      required: true
  - type: textarea
    id: workstreams
    attributes:
      label: Workstreams
      description: What it affects, one to a line, each with the issue that carries it out.
      placeholder: |
        - The API: #12
        - The client: your-org/client#3
    validations:
      required: true
  - type: input
    id: revisit
    attributes:
      label: Revisit
      description: When to look at it again.
      placeholder: 12w
