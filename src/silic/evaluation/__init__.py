"""The paper's experiments, on the user's labelled people."""
