# The GitHub App manifest: the one list of what Wakeline may do and what it hears about.
# The setup page of `wakeline serve` registers it, and `wakeline doctor` compares an App with it.
name: Wakeline
description: Keeps a next owner and a wake on every open issue and pull request.
url: https://docs.github.com/apps  # GitHub requires a home page; the setup page puts in the owner's
public: false

# Never `contents: write`: it is the permission that merges. The setup page shows these reasons.
default_permissions:
  actions: read                 # Read back runs given as evidence, and notice failed ones.
  checks: write                 # Post the check wakeline/verdict, and read the head's other checks.
  contents: read                # Read the policy, decision records, memory and commits.
  issues: write                 # Keep labels, cards, replies and the stall report.
  members: read                 # Name the teams that are asked for reviews, and list their members.
  merge_queues: read            # Hear of merge groups, which need the check too.
  metadata: read                # Read collaborators' roles and branch rules. Every App has this.
  organization_projects: write  # Keep the board's Status, Next owner and Wake date.
  pull_requests: write          # Keep labels and cards on pull requests. Wakeline never approves.
  statuses: write               # Read CI statuses. GitHub asks for write to pin a rule to an App.

# GitHub sends `installation` and `installation_repositories` without being asked.
default_events:
  - check_run
  - check_suite
  - issue_comment
  - issue_dependencies
  - issues
  - label
  - merge_group
  - projects_v2_item
  - pull_request
  - pull_request_review
  - push
  - repository
  - status
  - sub_issues
  - workflow_run
