# The GitHub App's manifest. The set-up page adds the URLs and registers it.
# Editing this file does not change an App that is already registered.

name: Taskpact
description: Holds coding agents to contracts that maintainers approve.
public: false

# `workflows` is left out on purpose: a pushed workflow can run with the repository's secrets.
default_permissions:
  actions: read         # read a failed job's log; tell workflows apart, and see those that wait
  checks: write         # report the gates; hear their re-run buttons
  contents: write       # fetch, push task branches, mark a PR ready, merge
  issues: write         # read specs; comment and label
  merge_queues: read    # hear when a queue wants its checks
  metadata: read        # ask who may write
  pull_requests: write  # open, describe, comment on and label PRs
  statuses: read        # see the repository's own CI before a merge

# Installation events always arrive, and GitHub refuses a manifest that lists them.
default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - push
  - repository
  - status
