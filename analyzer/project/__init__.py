"""Facts about a repository: its manifests and its git history."""
