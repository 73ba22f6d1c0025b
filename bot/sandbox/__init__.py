"""A stateful stand-in for the part of GitHub that Wakeline and its users touch.

    async with Sandbox(manifest, webhook_url).running() as sandbox: ...

It follows GitHub and knows nothing of the App. Control routes live under `/_sandbox/`, take
JSON, and need no token. `as` names the account that acts.

    GET    env             the settings that point the App here
    GET    requests        the log of API requests; DELETE clears it
    GET    delivered       answers once no webhook is queued or in flight
    POST   clock           advance (seconds)
    POST   push            repo, branch, files? (null deletes), force?, from?, sha?, message?,
                           merge? (a branch or SHA; files resolve its conflicts)
    POST   accounts        login (x[bot] makes an App), type? (User, Organization)
    POST   accounts/delete login
    POST   permission      repo, login, permission (none, read, triage, write, maintain, admin)
    POST   repos           repo, private?, fork_of?, installed?, default_branch?
    POST   installations   account, app?, add?, remove?, suspended?, deleted?, created_at?,
                           permissions? (scope to read, write or null)
    POST   ruleset         repo, rules? (as GitHub's; [] drops it), branches?, admins_bypass?
    POST   projects        owner, title?
    POST   repoint-review  review_id, sha (or null)
    POST   ci              repo, jobs (name to path? (a glob), requires?, forbids?, message?).
                           Each push runs them. A job fails if a file at its path has the text
                           `forbids`, or none has the text `requires`
    POST   workflow-run    repo, name?, conclusion?, branch?, sha?, jobs? (name to conclusion).
                           With the conclusion action_required, the run awaits approval
    POST   issues          repo, count, title? (with {n}), body?, labels?; sends no webhooks
    POST   faults          merges the keys below; GET shows them and DELETE clears them

    seed                   for every share
    webhooks_lost, webhooks_doubled, webhooks_reordered    shares, 0 to 1
    list_lag               seconds for which lists and timelines leave out what is new
    replies_lost           share of the App's writes that take effect and answer 502
    outage                 true: 503 for everyone; "app": for the App alone
    expire_tokens_after    that many more requests; 0 is now
    rate_limits            false lifts them
    hidden                 what GraphQL answers with a null and FORBIDDEN: types ("Team"), fields
                           ("CheckSuite.app"), or "unseen" for links to what the caller cannot see
    hidden_from            "everyone", "app" or a login
    superseded_runs        true: a rollup keeps the runs that later ones of their name replaced
    most_pulls_with_checks a query that could read more rollups than this answers 502
    graphql_blocked        true: 403 for all GraphQL, as from a proxy
    enterprise_version     such as "3.18.0". Before 3.19 there are no dependencies or duplicates
    next                   rules, replacing earlier ones, each for the next matching requests:
      fault                lost_reply, status, primary_limit or secondary_limit
      match?               a method, the end of a route or path, both ("POST /comments"),
                           or a GraphQL operation or top-level field ("addComment")
      count?, who? ("app", "everyone" or a login), writes_only?, status?, retry_after?
"""

from bot.sandbox.faults import Request
from bot.sandbox.server import Sandbox

__all__ = ["Request", "Sandbox"]
