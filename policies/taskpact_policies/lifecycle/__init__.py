"""The life of a task: the model, and the rules `record`, `dispatch`, `stage` and `status`."""
