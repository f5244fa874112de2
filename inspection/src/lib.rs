//! Plants mutations for a person to hunt, and scores the repair.
