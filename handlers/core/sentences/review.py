"""Why a pull request needs someone, and for what."""

from handlers.core.sentences import Sentences

SENTENCES: Sentences = {
    "draft": "It is a draft.",
    "needs-review": "It needs a review.",
    "needs-operator": "It needs an operator's approval.",
    "needs-policy": "It needs a valid policy.",
    "only-authors-left": "Those who could approve it have pushed to it. The card says what to do.",
    "approval-lost": "Its approval was lost with the card, and must be given again.",
    "rejected": "{by:code} rejected it.",
    "breaks-policy": "It breaks the policy file.",
    "checks-failed": "Its other checks failed.",
    "approved": "It is approved.",
    "to-finish": "finish the draft",
    "to-fix": "fix {head}",
    "to-review": "review {head}",
    "to-merge": "merge {head}",
}
