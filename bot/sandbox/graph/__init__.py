"""GitHub's GraphQL API, executed by graphql-core over `schema.graphql`."""

from bot.sandbox.graph.operation import Operation

__all__ = ["Operation"]
