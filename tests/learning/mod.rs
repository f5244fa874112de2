//! What mined rules say and re-create.
