"""Many tasks, each in a process of its own, with results that outlive an interruption."""
