"""The life of a task: the model, and the rules `record`, `wanted` and `status`."""
