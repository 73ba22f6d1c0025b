"""The page that registers the App, by GitHub's manifest flow."""
