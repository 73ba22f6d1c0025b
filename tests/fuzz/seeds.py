"""Good input for the fuzzer to start from. It also splices in their words."""

from contracts.core.markers import read_marker
from tests.processes import ROOT
from tests.world import AGENTS


def texts(pattern):
    return [path.read_text("utf-8") for path in sorted(ROOT.glob(pattern))]


SEEDS = {
    "commands": [
        '/next qa wake="friday 9am" as=codex look at `as=x` <!-- wake=1d -->\n/park 3d',
        "Thanks.\n\n/handoff done it's \u201cnext=qa\u201d next='dev' session\\=1 <\\!--",
        "```\n/close\n```\n<details>\n\n/claim\n</details>",
        "/help\n---\nOn Monday, dev wrote:\n/own",
    ],
    "escaping": ["@qa #1 GH-2 https://a.example www.b :+1: <!-- --> `a` ``` *b* _c_ | &amp; 1. /x"],
    "wakes": [
        *("3d", "1h30m", "in two weeks", "1.5 hours from now", "tomorrow 2:30am", "reply"),
        *("friday 14:00 UTC", "15 Jan", "Jan 15th, 2028 at noon", "2027-04-15T09:00:00+02:00"),
        *("15.04.2027", "monday 9am", "#12, acme/lib#3 and #4"),
        "https://github.com/acme/app/pull/7",
    ],
    "briefs": [
        "### Goal\n\nFast\n\n### Acceptance\n\n_No response_\n\n### Weight\n\nHeavy (a migration)",
        "**Goal:** Fast\nResearch\n---\n<!-- why -->\n## Workstreams\n- [ ] API #1\n  1. docs\n```",
    ],
    "cards": [read_marker(body).json for body in texts("tests/formats/*card*.md")],
    "exports": texts("tests/incidents/*.jsonl"),
    "policies": [
        AGENTS,
        "timezone: Asia/Tokyo\nroutes:\n  - &a {labels: [api], next: qa, wake: 3d}\n  - <<: *a\n",
        "review: {reviewers: [qa], approvals: 2, humans: 1}\ndurations: {lease: 90m}\nhome: a/b\n",
        "paths: {decisions: [docs/adr]}\nboard: {org: a, number: 1}\nsignals: {failed_runs: true}",
    ],
    "answers": ["K7Q yes, M3X no", "**Yes**, after the backup\n--\nSent from my phone", "no (K7Q)"],
}
