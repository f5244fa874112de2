//! Python source as one flat tree, and rewrites that keep its layout.
