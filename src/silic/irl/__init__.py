"""Maximum causal entropy inverse reinforcement learning, one reward per person."""
