"""From a session config and a lab's own files to the parts that are played."""
