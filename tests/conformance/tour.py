"""Does everything that can be done on the sandbox, and keeps each REST reply."""

import json
import re

from bot.sandbox import rest
from tests.bot.sandbox.conftest import APP


class Tour:
    def __init__(self, hub):
        self.hub, self.replies = hub, []

    async def run(self):
        self.app = await self.hub.app()
        legs = (self.issues, self.teams, self.pulls, self.checks, self.rules, self.board)
        for leg in (*legs, self.reads, self.endings, self.hosting):
            await leg()

    async def do(self, line, by=None, /, **body):
        method, path = line.split()
        path = path if path.startswith("/") else f"{APP}/{path}".rstrip("/.")
        answer = await (by or self.hub.lead).send(method, path, body or None)
        assert answer.status < 300, (line, answer.body)
        self.replies.append((rest.routes.match(method, path)[0], answer))
        return answer.body

    async def issues(self):
        do = self.do
        await do("POST labels", name="old", description="Text")
        await do("PATCH labels/old", new_name="bug", color="ff0000")
        self.issue = await do("POST issues", title="A", labels=["bug"], type="Bug")
        self.blocker = await do("POST issues", title="B", body="Text", assignees=["qa"])
        await do("PATCH issues/2", title="C", body="More", type="Task")
        await do("PATCH issues/2", type=None)
        await do("POST issues/1/dependencies/blocked_by", issue_id=self.blocker["id"])
        await do("POST issues/1/sub_issues", sub_issue_id=self.blocker["id"])
        self.comment = await do("POST issues/1/comments", self.app, body="Hello")
        await do(f"PATCH issues/comments/{self.comment['id']}", body="Goodbye")
        await do(f"POST issues/comments/{self.comment['id']}/reactions", content="+1")
        reaction = await do("POST issues/1/reactions", content="eyes")
        await do(f"DELETE issues/1/reactions/{reaction['id']}")
        await self._triage(1)

    async def _triage(self, number):
        item, do = f"issues/{number}", self.do
        await do(f"POST {item}/assignees", assignees=["dev", "qa"])
        await do(f"DELETE {item}/assignees", assignees=["dev"])
        await do(f"POST {item}/labels", labels=["one", "two"])
        await do(f"DELETE {item}/labels/one")
        await do(f"DELETE {item}/labels")
        await do(f"PUT {item}/labels", labels=["bug"])
        await do(f"PUT {item}/lock")
        await do(f"DELETE {item}/lock")
        await do(f"PATCH {item}", state="closed")
        await do(f"PATCH {item}", state="open")

    async def teams(self):
        team = "/orgs/acme/teams/x"
        await self.do("POST /orgs/acme/teams", name="X", maintainers=["lead"])
        await self.do(f"PUT {team}/memberships/dev")
        await self.do(f"DELETE {team}/memberships/dev")
        await self.do(f"PUT {team}/repos/acme/app", permission="push")

    async def pulls(self):
        hub, do = self.hub, self.do
        await hub.push("main", {"old.txt": "text"})
        await hub.push("release")
        await hub.push(files={"old.txt": None, "new.txt": "text"})
        self.pull = await do("POST pulls", hub.dev, title="D", head="topic", base="release")
        await do("PATCH pulls/3", title="E", body="Fixes #1", base="main")
        for name in ("convertPullRequestToDraft", "markPullRequestReadyForReview"):
            await hub.dev.mutate(name, pullRequestId=self.pull["node_id"])
        await self._triage(3)
        await do("POST issues/3/comments", body="Looking")
        await do("POST pulls/3/requested_reviewers", reviewers=["qa", "lead"], team_reviewers=["x"])
        await do("DELETE pulls/3/requested_reviewers", reviewers=["lead"])
        self.review = await do("POST pulls/3/reviews", hub.qa, event="APPROVE", body="Fine")
        await do(f"PUT pulls/3/reviews/{self.review['id']}", hub.qa, body="Good")
        await do(f"PUT pulls/3/reviews/{self.review['id']}/dismissals", message="Stale")
        line = {"path": "new.txt", "line": 1, "body": "Why?"}
        await do("POST pulls/3/reviews", hub.qa, event="COMMENT", comments=[line])
        first = await do("POST pulls/3/comments", hub.qa, **line)
        await do(f"POST pulls/3/comments/{first['id']}/replies", hub.dev, body="Because")
        for name in ("enablePullRequestAutoMerge", "disablePullRequestAutoMerge"):
            await hub.dev.mutate(name, pullRequestId=self.pull["node_id"])
        await hub.push("main", {"other.txt": "text"})
        await do("PUT pulls/3/update-branch")
        self.sha = await hub.push(force=True)

    async def checks(self):
        do, output = self.do, {"title": "Waiting", "summary": "For a review"}
        run = {"name": "wakeline/verdict", "head_sha": self.sha, "output": output}
        self.check = await do("POST check-runs", self.app, **run)
        await do(f"PATCH check-runs/{self.check['id']}", self.app, conclusion="success")
        await do(f"POST check-runs/{self.check['id']}/rerequest", self.app)
        await do(f"POST check-suites/{self.check['check_suite']['id']}/rerequest", self.app)
        await do(f"POST statuses/{self.sha}", state="success", description="Built")
        await self.hub.control("workflow-run", repo="acme/app", conclusion=None)
        self.workflow = await self.hub.control("workflow-run", repo="acme/app", branch="topic")

    async def rules(self):
        do, held = self.do, {"repo": "acme/app", "branch": "topic", "conclusion": "action_required"}
        run = await self.hub.control("workflow-run", **held)
        await do(f"POST actions/runs/{run['id']}/approve")
        await do("PUT branches/release/protection", required_status_checks={"contexts": ["build"]})
        ruleset = await do(
            "POST rulesets", name="A", enforcement="active", rules=[{"type": "deletion"}]
        )
        await do(f"DELETE rulesets/{ruleset['id']}")

    async def board(self):
        lead = self.hub.lead
        fields = 'id field(name: "Status") {... on ProjectV2SingleSelectField {id options {id}}}'
        owner = await lead.data(
            f'{{organization(login:"acme") {{projectV2(number:1) {{{fields}}}}}}}'
        )
        project = owner["organization"]["projectV2"]
        content = {"projectId": project["id"], "contentId": self.issue["node_id"]}
        added = await lead.mutate("addProjectV2ItemById", "item {id}", **content)
        card = {"projectId": project["id"], "itemId": added["item"]["id"]}
        value = {"singleSelectOptionId": project["field"]["options"][0]["id"]}
        status = {"fieldId": project["field"]["id"], "value": value}
        await lead.mutate("updateProjectV2ItemFieldValue", **card, **status)
        for verb in ("archive", "unarchive", "delete"):
            await lead.mutate(f"{verb}ProjectV2Item", **card)

    async def reads(self):
        """Every GET route, so that a new one needs no new line here."""
        signed = self.hub.by_jwt()
        values = {
            **{"owner": "acme", "org": "acme", "repo": "app", "username": "dev", "name": "bug"},
            **{"issue_number": 1, "pull_number": 3, "branch": "main", "path": "old.txt"},
            **{"ref": self.sha, "commit_sha": self.sha, "basehead": "main...topic"},
            **{"team_slug": "x", "tree_sha": self.sha},
            "installation_id": (await signed.get("/app/installations"))[0]["id"],
            "comment_id": self.comment["id"],
            "review_id": self.review["id"],
            "check_run_id": self.check["id"],
            "run_id": self.workflow["id"],
        }
        for route in rest.routes:
            if route.method == "GET":
                by = self.app if route.template.startswith("/installation") else None
                path = route.template.format(**values)
                await self.do(f"GET {path}", signed if route.audience == "jwt" else by)
        await self.do(f"GET {APP}/contents/")
        await self.do(f"POST /app/installations/{values['installation_id']}/access_tokens", signed)

    async def endings(self):
        hub, do = self.hub, self.do
        await do(f"DELETE issues/1/dependencies/blocked_by/{self.blocker['id']}")
        await do("DELETE issues/1/sub_issue", sub_issue_id=self.blocker["id"])
        await do(f"DELETE issues/comments/{self.comment['id']}")
        await do(
            "POST check-runs",
            self.app,
            name="wakeline/verdict",
            head_sha=self.sha,
            conclusion="success",
        )
        await hub.dev.mutate("enqueuePullRequest", pullRequestId=self.pull["node_id"])
        await hub.dev.mutate("dequeuePullRequest", id=self.pull["node_id"])
        await do("PUT pulls/3/merge")
        await do(f"DELETE git/refs/heads/{self.pull['head']['ref']}")
        for path in ("issues/1/timeline", "issues/3/timeline", "issues/3", "pulls/3"):
            await do(f"GET {path}")
        await do("DELETE labels/bug")
        library = (await do("GET /repos/acme/lib"))["node_id"]
        await hub.lead.mutate(
            "transferIssue", issueId=self.blocker["node_id"], repositoryId=library
        )
        await hub.lead.mutate("deleteIssue", issueId=self.issue["node_id"])

    async def hosting(self):
        hub = self.hub
        for name in ("private", "archived"):
            for value in (True, False):
                await self.do("PATCH .", **{name: value})
        await self.do("PATCH .", name="renamed")
        for change in (
            {"remove": ["acme/lib"]},
            {"add": ["acme/lib"]},
            {"permissions": {"statuses": "write"}},
            {"suspended": True},
            {"suspended": False},
        ):
            await hub.control("installations", account="acme", **change)
        await hub.control("repos", repo="other/app")
        await hub.control("installations", account="other", deleted=True)
        await self.do(f"POST /app-manifests/{await self._register()}/conversions")

    async def _register(self):
        manifest = {"name": "Second", "url": "http://localhost", "redirect_url": "http://localhost"}
        url, form = (
            f"{self.hub.sandbox.url}/settings/apps/new",
            {"manifest": json.dumps(manifest), "name": "Second"},
        )
        async with self.hub.session.post(url, data=form, allow_redirects=False) as page:
            return re.search(r"code=(\w+)", page.headers["Location"])[1]
