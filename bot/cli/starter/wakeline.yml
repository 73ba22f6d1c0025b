# yaml-language-server: $schema=wakeline.schema.json

## Wakeline's policy. It counts once it is on the default branch. Every setting is optional:
## remove the single `#` from those that you want, then run `wakeline policy check`.
version: 1

## Your Wakeline App's ID. By it, `open-work` and `audit` tell its cards from another App's.
# app_id: 12345

## The zone in which `/park tomorrow 9am` is read and times are shown. Default: UTC.
# timezone: Europe/Berlin

## The people behind `next:operator`. Default: the repository's admins.
# operators: [your-login]

## Your agents. A bot's commands count only if it is listed here. An agent that posts through
## a person's account lists that account, and adds `as=NAME` to its commands.
# actors:
#   codex:
#     accounts: ["codex[bot]"]
#     lanes: [backend]      # the queues that it claims work from
#     max_claims: 2
#   planner:
#     accounts: [your-login]
#     role: coordinator     # hands out heavy tasks, and cannot claim them

## Who owns an item that names nobody. The first match wins. A route with no labels matches every
## open issue, and so has Wakeline write on all of them.
# routes:
#   - labels: [api]
#     next: backend
#     wake: 3d

## What the check wakeline/verdict asks of each head commit.
# review:
#   reviewers: [your-reviewer]   # who gets the turn when no review was requested
#   approvals: 1
#   humans: 1                    # how many of the approvals must come from people
#   self: never                  # `attested` lets someone who works alone approve their own change

## Agents that may merge. A merge by any other agent is reported.
# merge:
#   by: [planner]

## For plans without branch rules: do not report that nothing requires the check.
# gate: advisory

## Write only on pull requests that carry one of Wakeline's labels. The check is posted regardless.
# enrol: labelled

## Items that are left alone.
# ignore:
#   labels: [discussion]

## Changes here need an operator's approval.
# paths:
#   decisions: [docs/adr]    # a file merged here opens a decision issue
#   memory: [docs/memory]    # text merged here is served to agents

## The repository for requests, and for trackers of outside work.
# home: your-org/your-repo

## The organisation's project that shows each item's Status, Next owner and Wake date.
# board:
#   org: your-org
#   number: 1

## If another bot owns words such as `/close`: type `/wl close` instead.
# commands:
#   prefix: wl

## The main lengths of time, with their defaults. `wakeline policy schema` lists them all.
# durations:
#   grace: 15m          # how long a gap may last before it is reported
#   respond: 1d         # how long a person has to act once woken
#   respond_agent: 1h   # the same for an agent
#   lease: 2h           # how long a claim lasts unless it is renewed
