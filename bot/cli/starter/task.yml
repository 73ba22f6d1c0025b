# Wakeline reads the answers by their labels, so keep those as they are.
name: Task
description: Work that a person or an agent can claim.
labels: [$label]
body:
  - type: textarea
    id: goal
    attributes:
      label: Goal
      description: What should be true afterwards, and why?
    validations:
      required: true
  - type: textarea
    id: acceptance
    attributes:
      label: Acceptance
      description: How can someone else tell that it is done?
    validations:
      required: true
  - type: textarea
    id: research
    attributes:
      label: Research
      description: A question that must be settled first. Nobody can claim the task until it is.
  - type: textarea
    id: consumers
    attributes:
      label: Consumers
      description: Who must take this up? If anyone, the task stays open until it is seen in use.
  - type: dropdown
    id: weight
    attributes:
      label: Weight
      description: A coordinator cannot claim a heavy task.
      options: [light, heavy]
